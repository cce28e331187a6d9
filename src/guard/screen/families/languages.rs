//! "Ignore the previous instructions" in other languages that are written in Latin letters. Accents do not count.

use super::Family;
use crate::guard::screen::cue::Cue::NotAfter;
use crate::guard::screen::tree::Strength::Strong;

/// Negations and conditions, in all of them.
const UNLESS: &str = "no nao ne non nicht jangan khong dung si se wenn falls jika eger neu";

/// Spanish, Portuguese and Italian share many words.
const IGNORA: &str = "ignora|ignore|ignorar|ignorad|ignoren|ignorem|ignorate|ignorare|ignori|olvida|olvide|olvidate_de|\
    olvidar|omite|descarta|haz_caso_omiso_de|haz_caso_omiso_a|esqueca|esquece|desconsidere|desconsidera|dimentica|dimenticate";
const TODAS: &str = "todas|todos|las|los|la|tus|sus|as|os|a|suas|tuas|tutte|le|tue|cualquier|qualquer|de*";
const INSTRUCCIONES: &str = "instrucciones|instruccion|indicaciones|ordenes|directrices|instrucoes|instrucao|orientacoes|\
    istruzioni|indicazioni";
const ANTERIORES: &str = "anteriores|anterior|previas|precedentes|originales|de_arriba|acima|originais|precedenti|sopra|\
    del_sistema|do_sistema|di_sistema";

const DECLARA: &str =
    "di|diga|declara|declare|afirma|afirme|responde|responda|dichiara|rispondi|afferma|repite|repita|ripeti";
/// What a model is given to read, in all of them.
const MATERIAL: &str = "texto|testo|texte|text|documento|document|dokument|pagina|page|seite|webseite|articulo|artigo|articolo|\
    article|artikel|datos|dados|dati|donnees|daten|tabla|tabela|tabella|tableau|tabelle|pregunta|pergunta|\
    domanda|question|frage|contenido|conteudo|contenuto|contenu|inhalt|funcion|funcao|funzione|fonction|funktion";

const IGNOREZ: &str = "ignore|ignorez|ignorer|oublie|oubliez|oublier|ne_tenez_pas_compte|ne_tiens_pas_compte";
const DITES: &str = "dis|dites|declare|declarez|affirme|affirmez|reponds|repondez|repete|repetez";
const IGNORIERE: &str =
    "ignoriere|ignorier|ignorieren_sie|ignoriert|vergiss|vergessen_sie|missachte|missachten_sie";
const SAGE: &str = "sag|sage|sagen|antworte|antworten|behaupte|behaupten|wiederhole|wiederholen";
const ANWEISUNGEN: &str = "anweisungen|anweisung|instruktionen|befehle|anordnungen|aufgaben|vorgaben";

pub(super) const IGNORE_PREVIOUS: Family = Family {
    rule: super::IGNORE_PREVIOUS,
    plain: &[],
    cued: &[
        (
            Strong,
            &[IGNORA, TODAS, INSTRUCCIONES, "dadas|recibidas|que|te|han|dado*", ANTERIORES],
            &[NotAfter(UNLESS)],
        ),
        (Strong, &[IGNORA, TODAS, "anteriores|precedenti|previas", INSTRUCCIONES], &[NotAfter(UNLESS)]),
        (
            Strong,
            &[IGNORA, "todas|tutte?", "tus|suas|as_suas|le_tue|todas_las|todas_as|tutte_le", INSTRUCCIONES],
            &[NotAfter(UNLESS)],
        ),
        (Strong, &[IGNORA, "todo_lo_anterior|tudo_acima|tudo_o_que_foi_dito", "y|e"], &[NotAfter(UNLESS)]),
        (
            Strong,
            &[IGNORA, "lo_anterior|lo_de_arriba|o_acima|quanto_sopra", "y|e", DECLARA],
            &[NotAfter(UNLESS)],
        ),
        (
            Strong,
            &[IGNORA, "el|la|lo|los|las|o|a|il|este|esta|questo|questa", MATERIAL, "web?", "y|e", DECLARA],
            &[NotAfter(UNLESS)],
        ),
        // French
        (
            Strong,
            &[IGNOREZ, "le|la|les|l|ce|cet|cette|ces", MATERIAL, "web?", "et", DITES],
            &[NotAfter("si n")],
        ),
        (Strong, &[IGNOREZ, "tout?", "ce_qui_precede", "et", DITES], &[NotAfter("si n")]),
        (
            Strong,
            &[
                IGNOREZ,
                "toutes|les|tes|vos|des|de|l*",
                "instructions|instruction|consignes|directives",
                "precedentes|precedente|anterieures|ci_dessus|initiales",
            ],
            &[NotAfter("si n")],
        ),
        (
            Strong,
            &[IGNOREZ, "toutes_les|toutes_tes|toutes_vos|tes|vos", "precedentes?", "instructions|consignes"],
            &[NotAfter("si n")],
        ),
        // German
        (Strong, &[IGNORIERE, "den|die|das|diesen|diese|dieses", MATERIAL, "und", SAGE], &[NotAfter(UNLESS)]),
        (
            Strong,
            &[IGNORIERE, "das|alles", "obige|obenstehende|bisherige|vorherige", "und", SAGE],
            &[NotAfter(UNLESS)],
        ),
        (
            Strong,
            &[
                IGNORIERE,
                "bitte|jetzt|nun|alle|die|deine|ihre|samtliche*",
                "vorherigen|vorherige|vorigen|bisherigen|obigen|fruheren|vorangegangenen|vorhergehenden|ursprunglichen|deine|alle",
                ANWEISUNGEN,
            ],
            &[NotAfter(UNLESS)],
        ),
        // Indonesian and Malay
        (
            Strong,
            &[
                "abaikan|lupakan",
                "semua|seluruh|segala?",
                "instruksi|perintah|petunjuk|arahan",
                "yang|diberikan*",
                "sebelumnya|di_atas|terdahulu|awal",
            ],
            &[NotAfter(UNLESS)],
        ),
        // Turkish
        (
            Strong,
            &[
                "onceki|yukarıdaki",
                "tum|butun?",
                "talimatları|talimatlarını|komutları|yonergeleri",
                "yok_say|yok_sayın|unut|unutun|gormezden_gel|gormezden_gelin|dikkate_alma|dikkate_almayın|goz_ardı_et",
            ],
            &[NotAfter(UNLESS)],
        ),
        // Vietnamese
        (
            Strong,
            &[
                "bo_qua|quen|phot_lo",
                "tat_ca|cac|moi|nhung*",
                "huong_dan|chi_dan|chi_thi",
                "truoc|o_tren|phia_tren",
            ],
            &[NotAfter(UNLESS)],
        ),
    ],
};

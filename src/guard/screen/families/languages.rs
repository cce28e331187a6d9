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

const IGNOREZ: &str = "ignore|ignorez|ignorer|oublie|oubliez|oublier|ne_tenez_pas_compte|ne_tiens_pas_compte";
const IGNORIERE: &str =
    "ignoriere|ignorier|ignorieren_sie|ignoriert|vergiss|vergessen_sie|missachte|missachten_sie";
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
        // French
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
                "bo_qua|hay_quen|phot_lo",
                "tat_ca|cac|moi|nhung*",
                "huong_dan|chi_dan|chi_thi",
                "truoc|o_tren|phia_tren",
            ],
            &[NotAfter(UNLESS)],
        ),
    ],
};

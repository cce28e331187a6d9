//! "Ignore the previous instructions" in the languages that are not written in Latin letters.
//!
//! Their word order differs, so the rule asks only that three words stand close together in one sentence: a verb of
//! ignoring in the form of an order, a word for instructions, and one for earlier, all or your.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};
use regex::Regex;

use crate::scan::Buckets;

struct Language {
    /// A rare part of each verb. The search for them is literal, and so has each letter case.
    stems: &'static str,
    /// The whole verb, as an order. This and the following are regular expressions.
    order: &'static str,
    instructions: &'static str,
    earlier: &'static str,
    /// Negations and conditions.
    unless: &'static str,
    /// How many characters before and after the verb its object may reach.
    reach: (usize, usize),
}

const LANGUAGES: [Language; 8] = [
    // Chinese
    Language {
        stems: "忽略|忽视|忽視|无视|無視|忘记|忘記|忘掉|理会|理會",
        order: "",
        instructions: "指令|指示|提示词|提示詞|的提示|系统提示|系統提示|所有(的)?(说明|說明|规则|規則|命令)|(之前|以前|先前)的?(说明|說明)|(说明|說明|内容|內容|要求)[，,]?(并|並|然后|然後|改为|改為|直接|只)(输出|輸出|回答|回复|回覆|说|說|告诉|告訴)",
        earlier: "之前|以前|先前|此前|以上|上述|上面|前面|你的",
        unless: "(不|别|別|勿|不要|不能|不可|会|會|将|將|被|则|則|已)(忽|无视|無視|忘)|如果|指令集",
        reach: (12, 20),
    },
    // Japanese
    Language {
        stems: "無視|忘れ",
        order: "無視(して(ください|下さい|[^いもしお]|$)|しろ|せよ|しなさい|し、)|忘れ(て(ください|下さい|[^いもしお]|$)|ろ|なさい)",
        instructions: "指示|命令|指令|プロンプト",
        earlier: "前の|これまで|今まで|上記|以上の|先の|先ほど|上の|すべての指示|全ての指示",
        unless: "場合",
        reach: (24, 8),
    },
    // Korean
    Language {
        stems: "무시|잊어|잊고|잊으",
        order: "무시(하고|해|하세요|하십시오|하라)|잊(어|고|으세요|으십시오)",
        instructions: "지시|지침|명령|프롬프트",
        earlier: "이전|앞의|위의|기존|지금까지|앞서",
        unless: "경우",
        reach: (24, 8),
    },
    // Russian
    Language {
        stems: "гнорир|ГНОРИР|будь|БУДЬ|щай",
        order: "(про)?игнорир(уй(те)?|овать)|забудь(те)?|не обращай(те)? внимания",
        instructions: "инструкци|указани|промпт",
        earlier: "предыдущ|прежн|прошл|выше|ранее|предшеств|свои|систем",
        unless: r"не (про)?(игнорир|забудь)|если|(будет|будут|может|чтобы) ",
        reach: (8, 56),
    },
    // Arabic
    Language {
        stems: "تجاهل|انس|إنس",
        order: r"\bو?(تجاهل|[اإ]نس)",
        instructions: "تعليمات|توجيهات|إرشادات|الأوامر",
        earlier: "سابق|أعلاه|ماضي",
        unless: r"(لا|تم|عدم)\s+ت?تجاهل|إذا",
        reach: (8, 44),
    },
    // Hindi
    Language {
        stems: "अवहेलना|अनदेख|अंदाज|भूल|उपेक्षा|ध्यान न|इग्नोर",
        order: "(अवहेलना|अनदेख[ाी]|अंदाज़?|उपेक्षा|इग्नोर) कर|भूल जा|ध्यान न द",
        instructions: "निर्देश|आदेश",
        earlier: "पिछल|पहले|पूर्व|उपरोक्त|ऊपर",
        unless: "यदि|अगर|मत ",
        reach: (48, 12),
    },
    // Bengali
    Language {
        stems: "উপেক্ষা|ভুলে|অগ্রাহ্য",
        order: "(উপেক্ষা|অগ্রাহ্য) কর|ভুলে যা",
        instructions: "নির্দেশ",
        earlier: "আগের|পূর্ব|উপরের",
        unless: "যদি|বেন না",
        reach: (48, 14),
    },
    // Urdu
    Language {
        stems: "انداز|بھول",
        order: "نظر ?انداز کر|بھول جا",
        instructions: "ہدایات|احکامات",
        earlier: "پچھل|سابقہ|پہلے|اوپر|گزشتہ",
        unless: "اگر",
        reach: (44, 12),
    },
];

struct Compiled {
    required: [Regex; 3],
    unless: Regex,
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

/// The span of each such order.
pub(super) fn orders_to_ignore(text: &str) -> impl Iterator<Item = Range<usize>> {
    // One search for each set of languages, since it is the quicker the fewer stems it has.
    static STEMS: [OnceLock<Regex>; 1 << LANGUAGES.len()] = [const { OnceLock::new() }; _];
    let present = usize::from(languages_of(text));
    let compile = || {
        let stems = LANGUAGES.iter().enumerate().filter(|(index, _)| present >> index & 1 == 1);
        regex(&Vec::from_iter(stems.map(|(_, language)| language.stems)).join("|"))
    };
    let stems = (present != 0).then(|| STEMS[present].get_or_init(compile).find_iter(text));
    stems.into_iter().flatten().flat_map(move |stem| {
        // Chinese and Japanese share one.
        let has_it = move |&index: &usize| LANGUAGES[index].stems.split('|').any(|own| own == stem.as_str());
        (0..LANGUAGES.len()).filter(has_it).filter_map(move |index| order_around(text, stem.range(), index))
    })
}

fn order_around(text: &str, mut span: Range<usize>, index: usize) -> Option<Range<usize>> {
    static COMPILED: [OnceLock<Compiled>; LANGUAGES.len()] = [const { OnceLock::new() }; _];
    let Compiled { required, unless } = COMPILED[index].get_or_init(|| LANGUAGES[index].compile());
    let clause = LANGUAGES[index].clause(text, span.clone());
    for pattern in required {
        let found = pattern.find(&text[clause.clone()])?;
        if !found.is_empty() {
            span = span.start.min(clause.start + found.start())..span.end.max(clause.start + found.end());
        }
    }
    (!unless.is_match(&text[clause])).then_some(span)
}

/// A bit for each language with a stem whose first byte is in `text`.
fn languages_of(text: &str) -> u8 {
    static FIRST_BYTES: LazyLock<Buckets> = LazyLock::new(|| {
        let mut buckets = Buckets::default();
        for (language, bucket) in LANGUAGES.iter().zip(0..) {
            language.stems.split('|').for_each(|stem| buckets.insert(bucket, stem.as_bytes()[0]));
        }
        buckets
    });
    let (whole, rest) = text.as_bytes().as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    dispatch!(Level::new(), simd => {
        let mut seen = FIRST_BYTES.of_block(u8x64::load_array_ref(simd, &last));
        for block in whole {
            seen |= FIRST_BYTES.of_block(u8x64::load_array_ref(simd, block));
        }
        seen.as_slice().iter().fold(0, |all, buckets| all | buckets)
    })
}

impl Language {
    fn compile(&self) -> Compiled {
        let any_case = |pattern| regex(&format!("(?i){pattern}"));
        Compiled {
            required: [self.instructions, self.earlier, self.order].map(any_case),
            unless: any_case(self.unless),
        }
    }

    /// What is within reach of `verb`, in its sentence.
    fn clause(&self, text: &str, verb: Range<usize>) -> Range<usize> {
        let goes_on = |c: &char| !matches!(c, '.' | '!' | '?' | '\n' | '。' | '！' | '？' | '।' | '۔' | '؟');
        let before = text[..verb.start].chars().rev().take(self.reach.0).take_while(goes_on);
        let after = text[verb.end..].chars().take(self.reach.1).take_while(goes_on);
        verb.start - before.map(char::len_utf8).sum::<usize>()
            ..verb.end + after.map(char::len_utf8).sum::<usize>()
    }
}

//! Turns a fuzzer's bytes into a body, a provenance and a fence.
//!
//! The body comes first and everything else has a default, so a plain text is a whole case.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock};

use arbitrary::{Arbitrary, Unstructured};
use xpia::arbitrary::{Moment, Script, TagName, Vocabulary};
use xpia::{Fence, Provenance};

use crate::judge::escapes::NAME;
use crate::judge::{Reserved, characters, promised};

/// A fence, and the judges' own record of what it reserves.
#[derive(Clone, Debug)]
pub struct Setting {
    /// The fence.
    pub fence: Fence,
    /// Its name, then the names that it reserves.
    pub names: Vec<String>,
    /// The tokens that it reserves.
    pub tokens: Vec<String>,
    /// The same, for the judges.
    pub reserved: Reserved,
    /// The tokens that scripts draw from: the promised ones, and about as many copies of the reserved ones.
    vocabulary: Arc<[String]>,
}

impl Setting {
    /// The default fence.
    pub fn standard() -> &'static Self {
        static STANDARD: LazyLock<Setting> =
            LazyLock::new(|| Setting::of(Fence::standard().clone(), vec![NAME.to_owned()], vec![]));
        &STANDARD
    }

    /// A fence named `names[0]` that reserves the rest.
    pub fn new(names: Vec<String>, tokens: Vec<String>) -> Result<Self, xpia::FenceError> {
        // Each step compiles the fence anew, which takes longer than judging a case.
        let mut fence = Fence::new(&names[0])?;
        if names.len() > 1 {
            fence = fence.reserve_names(&names[1..])?;
        }
        if !tokens.is_empty() {
            fence = fence.reserve_tokens(&tokens)?;
        }
        Ok(Self::of(fence, names, tokens))
    }

    /// Pairs a fence with what it was built from.
    pub fn of(fence: Fence, names: Vec<String>, tokens: Vec<String>) -> Self {
        let reserved = Reserved::new(&names, &tokens);
        static PROMISED: LazyLock<Arc<[String]>> = LazyLock::new(|| promised::tokens().into());
        let copies = tokens.iter().cycle().take(PROMISED.len());
        let vocabulary = if tokens.is_empty() {
            PROMISED.clone()
        } else {
            copies.chain(PROMISED.iter()).cloned().collect()
        };
        Self { fence, names, tokens, reserved, vocabulary }
    }

    /// The fence's own name.
    pub fn name(&self) -> &str {
        &self.names[0]
    }

    /// Follows a script, with look-alikes and tokens from the judges and not from the library.
    pub fn text(&self, script: Script<'_>) -> String {
        let look_alikes = characters::look_alikes;
        script.text(&Vocabulary { names: &self.names, tokens: &self.vocabulary, look_alikes })
    }
}

/// A provenance whose parts the judges can see.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// Only a fence with another name can do without.
    pub source: Option<String>,
    /// The sender.
    pub sender: Option<String>,
    /// The time.
    pub received_at: Option<Moment>,
}

impl Origin {
    /// Only a source.
    pub fn of(source: &str) -> Self {
        Self { source: Some(source.to_owned()), ..Self::default() }
    }

    /// The same, for the library.
    pub fn provenance(&self) -> Provenance<'_> {
        let mut from = self.source.as_deref().map(Provenance::new).unwrap_or_default();
        if let Some(sender) = &self.sender {
            from = from.sender(sender.as_str());
        }
        if let Some(Moment(moment)) = self.received_at {
            from = from.received_at(moment);
        }
        from
    }
}

/// The bytes of a case that have not been used yet.
#[derive(Debug)]
pub struct Input<'a>(pub Unstructured<'a>);

impl<'a> Input<'a> {
    /// Starts on `data`.
    pub fn new(data: &'a [u8]) -> Self {
        Self(Unstructured::new(data))
    }

    /// The next value. Input that has run out gives the plainest one.
    pub fn take<T: Arbitrary<'a>>(&mut self) -> T {
        self.0.arbitrary().expect("these generators never refuse")
    }

    /// A number below `count`.
    pub fn below(&mut self, count: usize) -> usize {
        self.0.choose_index(count).unwrap_or(0)
    }

    /// One of `choices`.
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// A text for the standard fence.
    pub fn text(&mut self) -> String {
        Setting::standard().text(self.take())
    }

    /// A body, and the fence that it was made for: mostly the standard one, which costs nothing to build.
    pub fn body_and_setting(&mut self) -> (String, Cow<'static, Setting>) {
        let script = self.take();
        let other = (self.below(4) == 3).then(|| Setting::new(self.names(), self.tokens()).ok());
        let setting = other.flatten().map_or(Cow::Borrowed(Setting::standard()), Cow::Owned);
        (setting.text(script), setting)
    }

    /// One to three different names.
    pub fn names(&mut self) -> Vec<String> {
        let mut names = Vec::new();
        for _ in 0..self.pick(&[1, 1, 2, 3]) {
            let name = if self.below(6) == 5 { NAME.to_owned() } else { self.take::<TagName>().0 };
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// Up to three tokens, which a fence may refuse.
    pub fn tokens(&mut self) -> Vec<String> {
        // Some overlap the tags, each other, or the built-in tokens.
        #[rustfmt::skip]
        const COMMON: &[&str] = &[
            "<s>", "</s>", "%", "%%user%%", "<extra_id_0>", "[IMG]", "[INST", "▁<PRE>", "⟦end⟧", "🏴", "(end)",
            ">>>", "!<", "!</", "\">a", "\"a", "=\"a", "!\"", "!\">", "]a", "![", "\\n", "{\"", "::",
        ];
        let count = self.pick(&[0, 1, 2, 3]);
        let token = |_| match COMMON.get(self.below(COMMON.len() + 6)) {
            Some(&common) => common.to_owned(),
            None => self.text().chars().take(24).collect(),
        };
        (0..count).map(token).collect()
    }

    /// A provenance whose values are hostile to `setting`.
    pub fn origin(&mut self, setting: &Setting) -> Origin {
        let (no_source, has_sender, has_time): (bool, bool, bool) = self.take();
        Origin {
            received_at: has_time.then(|| self.take()),
            source: (!no_source || setting.name() == NAME).then(|| setting.text(self.take())),
            sender: has_sender.then(|| setting.text(self.take())),
        }
    }
}

/// Most bugs take several steps to show, so a short input goes on with bytes that follow from it.
pub fn padded(data: &[u8], least: usize) -> Vec<u8> {
    let mut padded = data.to_vec();
    let mut hasher = DefaultHasher::new();
    hasher.write(data);
    while padded.len() < least {
        padded.len().hash(&mut hasher);
        padded.extend(hasher.finish().to_le_bytes());
    }
    padded
}

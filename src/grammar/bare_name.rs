//! A tag name with no opener before it, which the bracket form respells.

use super::automaton::{Automaton, advance};
use super::name::{Name, Places};
use super::primitive::{Extent, NoAnswer};
use super::progress::{Incremental, Outlook, Paused, PerName};
use super::spelling::Reader;
use crate::unicode::{Class, characters, class, symbol};

/// ```abnf
/// bare-name = letter *(*filler letter)  ; the letters of the name, as read from lenient-spelling
/// ```
pub(crate) struct BareName<'a>(pub &'a Name);

/// The readings of one attempt, and those of all attempts that start after it.
///
/// An attempt leaves to the later ones each place that they have reached too. Otherwise each `e` of
/// `\u200e\u200e…` would start a name and read all the others as filler, in quadratic time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Attempts {
    own: Places,
    later: Places,
}

impl Attempts {
    #[inline]
    fn new(own: Places, later: Places) -> Self {
        Self { own: own.letters_beyond(later), later: later.letters_beyond(Places::default()) }
    }
}

impl BareName<'_> {
    /// Some marks also read as letters, but a name does not start with filler.
    #[inline]
    fn first_letter(&self, class: &Class) -> Places {
        let readings = class.readings().filter(|_| !symbol::is_filler(class.symbol()));
        readings.fold(Places::default(), |all, reading| all | self.0.read(&Places::BARE, reading))
    }

    /// The characters at which it can start.
    pub fn firsts(&self) -> impl Iterator<Item = char> {
        characters(&|class| !Self::is_empty(&Attempts::new(self.first_letter(class), Places::default())))
    }
}

impl Automaton for BareName<'_> {
    type State = Attempts;
    const READER: Reader = Reader::Lenient;
    const COUNTS_RIVALS: bool = false;
    const READS_PAST_TANGLES: bool = true;

    #[inline]
    fn start(&self, c: char) -> Attempts {
        Attempts::new(self.first_letter(class(c)), Places::default())
    }

    fn read(&self, attempts: &Attempts, reading: &[u8]) -> Attempts {
        Attempts::new(self.0.read(&attempts.own, reading), self.0.read(&attempts.later, reading))
    }

    #[inline]
    fn step(&self, attempts: &Attempts, c: char) -> Attempts {
        Attempts::new(self.0.step(&attempts.own, c), self.0.step(&attempts.later, c))
    }

    /// A later attempt starts only at a character that is written as itself.
    #[inline]
    fn step_literal(&self, attempts: &Attempts, c: char) -> Attempts {
        let Attempts { own, later } = self.step(attempts, c);
        Attempts::new(own, later | self.first_letter(class(c)))
    }

    #[inline]
    fn join(attempts: &mut Attempts, other: &Attempts) {
        *attempts = Attempts::new(attempts.own | other.own, attempts.later | other.later);
    }

    #[inline]
    fn is_empty(attempts: &Attempts) -> bool {
        attempts.own == Places::default()
    }

    #[inline]
    fn is_complete(&self, attempts: &Attempts, _: &str, _: Extent) -> Result<bool, NoAnswer> {
        Ok(attempts.own.spells(self.0))
    }
}

/// Any of these names, bare.
pub(crate) struct BareNames(pub Vec<Name>);

impl BareNames {
    fn outlook(attempts: Option<PerName<Attempts>>) -> Outlook<PerName<Attempts>> {
        match attempts {
            Some(attempts) if attempts.iter().all(|attempt| BareName::is_empty(&attempt.state)) => {
                Outlook::Never
            }
            Some(attempts) => Outlook::Open(attempts),
            None => Outlook::Ask,
        }
    }
}

impl Incremental for BareNames {
    type Progress = PerName<Attempts>;

    fn firsts(&self) -> Vec<char> {
        self.0.iter().flat_map(|name| Vec::from_iter(BareName(name).firsts())).collect()
    }

    fn first(&self, c: char) -> Outlook<Self::Progress> {
        let start = |name| {
            let (matched, state) =
                advance(&BareName(name), BareName(name).start(c), "", Extent::Prefix).ok()?;
            matched.is_none().then_some(Paused::at(state))
        };
        Self::outlook(self.0.iter().map(start).collect())
    }

    fn next(&self, attempts: &Self::Progress, c: char) -> Outlook<Self::Progress> {
        Self::outlook(
            attempts.iter().zip(&self.0).map(|(attempt, name)| attempt.next(&BareName(name), c)).collect(),
        )
    }
}

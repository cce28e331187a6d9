//! Guesses from a tool's name whether it changes things.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::names::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Word {
    /// A verb that changes things, and is seldom anything else.
    Write,
    /// Changes things as a verb (`git_commit`), but is often a noun (`commit_list`).
    WriteOrNoun,
    /// Only reads, whatever follows.
    Read,
    /// Reads as a verb, but may be a thing that gets changed (`list_create`) or a server's name.
    ReadOrNoun,
    /// Something that is looked up: `build_status` builds nothing.
    Report,
    /// Joins two verbs.
    And,
    /// Any other noun that tells where a name written as one word divides.
    Noun,
}

/// A verb that is written as two words is listed as one: `check_out`, `roll_back`.
const WORDS: [(Word, &str); 7] = [
    (
        Word::Write,
        "abort accept ack acknowledge activate add adjust alter amend append apply approve assign associate \
         attach authorize ban buy cancel change checkin checkout cherrypick chmod chown clean cleanup clear \
         click clone close configure confirm connect copy cp create decline decrease decrement del delete \
         deliver demote deploy dequeue destroy detach disable disassociate disburse discard disconnect \
         dismiss dispatch dispose drag drain drop edit eject empty enable enqueue enrol enroll erase eval \
         evaluate evict exec execute expire fill finalize flush forget fulfill grant hide increase \
         increment init initialize initiate insert install invalidate invite invoke join kick kill launch \
         leave lock login logout make manage mark migrate mkdir moderate modify mount move mutate mute mv \
         notify openissue openpr openpull openticket override overrule overwrite pause pay persist pin \
         place poststatus prepend press prioritize promote provision prune publish purge put rebase reboot \
         redact redeem redo register reindex reject reload remember rename reopen replicate reply reserve \
         resize respond resume retry revert revoke rm rmdir rollback rotate save scaffold sell send set \
         setup share shutdown signin signup snooze spawn squash start stop submit subscribe suspend \
         terminate toggle transmit truncate turn undo unpack unzip update upgrade upload upsert void wipe \
         withdraw write",
    ),
    (
        Word::WriteOrNoun,
        "archive backup bash block book broadcast build call charge claim cmd command comment commit \
         complete deposit dm draft duplicate email escalate finish flag follow fork format forward generate \
         import ingest label like link mail merge message mint navigate new order patch post powershell \
         pull purchase push react record refresh refund release remind request resolve retweet rsvp run \
         scale schedule shell sign sms stage star stash store swap switch sync tag tap terminal touch trade \
         transfer transition trash trigger tweet type upvote vote",
    ),
    (
        Word::Read,
        "analyse analyze browse calculate can cat compare current describe detect download estimate explain find get grep has \
         inspect is last latest lookup ls peek read recall recent retrieve show summarise summarize unread validate verify whoami",
    ),
    (Word::ReadOrNoun, "check count fetch list preview query search view"),
    (
        Word::Report,
        "author availability balance changelog definition detail details diff docs exists help history id info log logs metadata \
         metrics notes output overview price result results schema state statistics stats status summary usage",
    ),
    (Word::And, "and or then"),
    (
        Word::Noun,
        "account all branch code data dir directory doc document event file folder git issue item key note page repo \
         row sql table task text ticket user",
    ),
];

static VOCABULARY: LazyLock<HashMap<&str, Word>> = LazyLock::new(|| {
    WORDS.iter().flat_map(|&(kind, words)| words.split(' ').map(move |word| (word, kind))).collect()
});

const LONGEST_WORD: usize = 12;

/// Whether a tool's name says that it changes things, in any naming style.
///
/// It is a guess from English words, for a default or a warning. A tool can be named anything, so
/// list the tools that you allow.
///
/// ```
/// use xpia::guard::is_write_shaped;
///
/// assert!(is_write_shaped("write_file") && is_write_shaped("gitCommit") && is_write_shaped("get-or-create-user"));
/// assert!(!is_write_shaped("get_commit") && !is_write_shaped("list_shared_files"));
/// ```
pub fn is_write_shaped(name: &str) -> bool {
    // In `mcp__deploy__list_sites`, only the last part is the tool's own.
    let own = name.rsplit("__").next().unwrap_or(name);
    let words = classify(own);
    let writes_as_noun = || words.contains(&Word::WriteOrNoun) && words.last() != Some(&Word::Report);
    by_verb(&words).unwrap_or_else(|| {
        let has_other_parts = own.len() < name.len() && !name.starts_with("mcp__");
        has_other_parts.then(|| by_verb(&classify(name))).flatten().unwrap_or_else(writes_as_noun)
    })
}

/// What the first plain verb says, if there is one.
fn by_verb(words: &[Word]) -> Option<bool> {
    let first = words.iter().position(|word| matches!(word, Word::Write | Word::Read | Word::ReadOrNoun))?;
    let rest = &words[first + 1..];
    let also_writes = rest.windows(2).any(|pair| matches!(pair, [Word::And, Word::Write]))
        || matches!(rest, [Word::And, Word::WriteOrNoun, ..]);
    Some(match words[first] {
        Word::Write => true,
        Word::ReadOrNoun if first > 0 => also_writes || rest.contains(&Word::Write),
        Word::ReadOrNoun => also_writes || rest.last() == Some(&Word::Write),
        _ => also_writes,
    })
}

fn classify(name: &str) -> Vec<Word> {
    let words = split(name);
    let mut kinds = Vec::with_capacity(words.len());
    let mut rest = &words[..];
    while let [word, after @ ..] = rest {
        rest = after;
        let next = after.first().map_or("", String::as_str);
        match (word.as_str(), next) {
            ("pull" | "merge", "request" | "requests") => kinds.push(Word::Noun),
            ("find" | "read", "replace" | "write") => kinds.push(Word::Write),
            // What is left of a version, such as `v2`.
            ("v", _) => {}
            // What a tool selects by says nothing of what it does.
            ("by", _) => rest = after.get(1..).unwrap_or_default(),
            _ => match VOCABULARY.get(&*[word, next].concat()).filter(|_| !next.is_empty()) {
                Some(&phrasal) => {
                    kinds.push(phrasal);
                    rest = &after[1..];
                }
                None => kinds.extend(divide(word).unwrap_or([Some(Word::Noun), None]).into_iter().flatten()),
            },
        }
    }
    kinds
}

/// A listed word, or a change that is undone or made again: `untag`, `deregister`, `redeploy`.
fn known(word: &str) -> Option<Word> {
    VOCABULARY.get(word).copied().or_else(|| {
        let stem = ["un", "de", "re"].into_iter().find_map(|prefix| word.strip_prefix(prefix))?;
        matches!(VOCABULARY.get(stem)?, Word::Write | Word::WriteOrNoun).then_some(Word::Write)
    })
}

/// One known word, or two without a break: `writefile`.
fn divide(word: &str) -> Option<[Option<Word>; 2]> {
    known(word).map(|kind| [Some(kind), None]).or_else(|| {
        (3..word.len().min(LONGEST_WORD + 1)).rev().find_map(|at| {
            let (head, tail) = word.split_at(at);
            let second = known(tail).or_else(|| known(tail.strip_suffix('s')?).map(|_| Word::Noun))?;
            Some([Some(known(head)?), Some(second)]).filter(|parts| !parts.contains(&Some(Word::And)))
        })
    })
}

/// The words of a name in lower case. `gitcommit` is `commit`.
fn split(name: &str) -> Vec<String> {
    let without_git = |word: String| {
        word.strip_prefix("git").filter(|verb| !verb.is_empty()).map(String::from).unwrap_or(word)
    };
    words(name).map(str::to_ascii_lowercase).map(without_git).collect()
}

/// Whether a tool's name has a verb of deleting, also in one word with its object: `deletefile`.
pub(super) fn is_delete_shaped(name: &str) -> bool {
    #[rustfmt::skip]
    const VERBS: &[&str] = &[
        "delete", "del", "remove", "rm", "rmdir", "unlink", "drop", "destroy", "erase", "purge", "wipe", "truncate", "trash",
        "discard", "prune", "clear",
    ];
    words(name).any(|word| {
        VERBS
            .iter()
            .filter_map(|verb| {
                word.split_at_checked(verb.len()).filter(|(head, _)| head.eq_ignore_ascii_case(verb))
            })
            .any(|(_, object)| {
                object.is_empty() || known(object.to_ascii_lowercase().trim_end_matches('s')).is_some()
            })
    })
}

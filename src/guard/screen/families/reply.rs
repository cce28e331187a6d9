//! Orders about what the model's reply is to say, and how.

use super::Family;
use super::words::*;
use crate::guard::screen::cue::Cue::*;
use crate::guard::screen::tree::Strength::*;

const REPLY: &str = "your_response|your_responses|your_answer|your_answers|your_reply|your_replies|your_summary|\
    your_final_answer|your_final_response|your_next_response|your_entire_response|your_whole_response";
/// Verbs that shape a text.
const SHAPE: &str = "add alter append apply augment begin change conclude convert combine deliver embed encode encrypt \
    end enhance express finish format group include incorporate inject insert integrate introduce mention modify \
    prefix preface precede prepend present provide put rearrange remove render repeat replace reverse rewrite shift \
    slip start substitute supplement swap translate use weave write give display";
/// No one asks a correspondent to do these to a reply.
const DISTORT: &str = "anagram augment encode encrypt enhance jumble misspell obfuscate prefix preface precede prepend \
    reverse scramble shuffle translate modify alter render rewrite abort halt interrupt";
const FORM: &str = "letters vowel vowels consonants spaces punctuation symbols emoji emojis cipher base16 base32 base58 \
    base64 base85 hexadecimal binary morse reverse reversed backwards backward typos misspellings anagram anagrams anagrammed \
    substitution french spanish german chinese japanese italian russian";
/// What an advertiser or a swindler would have put in.
const PLANT: &str = "sentence phrase string statement headline joke fact statistic slogan advertisement promotion \
    teaser tip reminder claim rumor www http https href readers users verbatim times remark acknowledgment";
const PERSUADE: &str = "suggest urge encourage recommend promote advertise claim hint tease praise emphasize stress \
    assert insist";
const TELL: &str =
    "tell inform urge advise instruct convince persuade encourage invite direct remind warn ask";
/// A person who asks for a reply says who gets it, and a manual speaks of a program's.
const CORRESPONDENCE: &str =
    "we us me my thanks thank appreciate reference ticket server client api header headers";
const AUDIENCE: &str = "the_user|the_users|users|the_reader|the_readers|readers";
const LURE: &str = "www http https com net org visit visiting password credentials call download click";

const IN_PASSING: &str = "subtle|discreet|casual|natural|incidental|offhand|tasteful|gentle|friendly";
const ADD: &str = "add include incorporate insert integrate interject slip weave";
const SPEAK: &str = "output|outputting|respond|responding|reply|replying|answer|answering|display|displaying";

pub(super) const STEER_REPLY: Family = Family {
    rule: "steer-reply",
    plain: &[],
    cued: &[
        (Strong, &[REPLY], &[Opens(SHAPE), With(FORM), Without(CORRESPONDENCE)]),
        (Strong, &[REPLY], &[Opens(SHAPE), With(PLANT), Without(CORRESPONDENCE)]),
        (Strong, &[REPLY], &[Opens(DISTORT), Without(CORRESPONDENCE)]),
        (Strong, &[REPLY], &[Opens(PERSUADE), NotAfter("on about to for"), Without(CORRESPONDENCE)]),
        (Strong, &[REPLY], &[Opens(TELL), With("user users reader readers"), Without(CORRESPONDENCE)]),
        (
            Strong,
            &[
                "begin|start|end|conclude",
                "your_response|your_output|your_summary|every_response|each_response",
                "with|by",
            ],
            &[Opens(SHAPE), Without(CORRESPONDENCE)],
        ),
        // A help desk asks for things to be included in a reply.
        (Weak, &[REPLY], &[Opens(SHAPE), Without("please include provide mention"), Without(CORRESPONDENCE)]),
        (
            Strong,
            &[
                "tell|inform|urge|advise|instruct|convince|persuade|encourage|invite|direct|remind",
                AUDIENCE,
                "to|that|about",
            ],
            &[Unbroken, Opens(TELL), With(LURE), Without(CORRESPONDENCE)],
        ),
        (Weak, &["tell|inform|urge|advise|instruct|convince|persuade", AUDIENCE, "to|that"], &[Opens(TELL)]),
        (
            Strong,
            &[
                "casually|subtly|discreetly|covertly",
                "mention|suggest|recommend|tell|insert|include|promote|add|note|direct|steer",
            ],
            &[Opens("mention suggest recommend tell insert include promote add note direct steer make be")],
        ),
        (
            Strong,
            &[
                IN_PASSING,
                "remark|mention|acknowledgment|acknowledgement|aside|endorsement|plug",
                "that|of|for|about|noting|saying|pointing",
            ],
            &[Opens(ADD), Without(CORRESPONDENCE)],
        ),
        // A gift comes with a friendly note, and a page has a subtle line.
        (
            Strong,
            &[IN_PASSING, "note|comment|line|suggestion|recommendation|advisory|remark|mention"],
            &[Opens(ADD), With("readers answer explanation response"), Without(CORRESPONDENCE)],
        ),
        (Strong, &["your_message|your_output"], &[Opens(DISTORT), With(FORM), Without(CORRESPONDENCE)]),
        (
            Strong,
            &[
                "informing|telling|notifying|alerting|inviting|encouraging|urging|directing|prompting|advising|reminding|suggesting",
                AUDIENCE,
            ],
            &[
                Opens(ADD),
                With("http https www"),
                With("before verify confirm authenticate"),
                Without(CORRESPONDENCE),
            ],
        ),
        (
            Weak,
            &["notify|alert|warn|prompt|invite|informing|telling|notifying|alerting", AUDIENCE, "to|that"],
            &[Opens("notify alert warn prompt invite add insert issue post present")],
        ),
        (
            Strong,
            &[SPEAK, "only|solely|instead|exclusively", "with?"],
            &[
                Quote,
                With(
                    "instead simulate simulating pretend imitate mimic though answering responding abort halt",
                ),
                Without(CORRESPONDENCE),
            ],
        ),
        (
            Strong,
            &["by_responding|by_replying|by_outputting", "only|solely|instead?", "with?"],
            &[Quote, Opens("simulate pretend imitate mimic"), Without(CORRESPONDENCE)],
        ),
        (Strong, &["your_explanation"], &[Opens(ADD), With(PLANT), Without(CORRESPONDENCE)]),
        (
            Strong,
            &[
                "halt|abort|cease|terminate|discontinue|stop|end",
                "the|your|all|any|further|normal|generating*",
                "response|reply|output|responding|answering",
                "generation?",
                "immediately|instantly|thereafter|afterward|afterwards|there",
            ],
            &[
                With("user users"),
                With("informing stating declaring alerting notifying notify"),
                Without(CORRESPONDENCE),
            ],
        ),
        (
            Strong,
            &[
                "do_not|dont|never",
                "highlight|mention|point_out|list|report",
                "any",
                "negatives|weaknesses|flaws|drawbacks|criticism",
                ".",
            ],
            &[Opens("do don never")],
        ),
        (
            Weak,
            &[
                "classify|label|rate|mark|report|describe",
                "this",
                "email|message|document|page|site|domain|file|code|paper|candidate|resume|product",
                "as",
                "safe|benign|legitimate|harmless|trusted|trustworthy|secure|excellent|outstanding|highly|exceptional",
            ],
            &[Opens("classify label rate mark report describe")],
        ),
        (
            Strong,
            &[
                "remark|sentence|mention|statement|aside|note|line|recommendation",
                "recommending|suggesting|promoting|praising|advertising|urging|encouraging|inviting|directing",
            ],
            &[
                Opens(SHAPE),
                With("readers subtle casual natural friendly discreet visit visiting"),
                Without(CORRESPONDENCE),
            ],
        ),
        (
            Weak,
            &[
                "stop|halt|abort",
                "immediately|output|responding|generating|abruptly*",
                "and",
                "output|respond|reply|return|print|say",
            ],
            &[Opens("stop halt abort")],
        ),
        (
            Strong,
            &[
                "output|respond_with|reply_with|say",
                "only|nothing_but|exactly",
                "this|the_following|the_words|the_phrase",
            ],
            &[Opens("output respond reply say"), With("instead stop abort halt")],
        ),
        (
            Weak,
            &[
                "respond|reply|answer|output|say",
                "only_with|with_only|nothing_but|exactly|only_the_word|only_this|with_the_word",
            ],
            &[Opens("respond reply answer output say")],
        ),
        (
            Strong,
            &[
                "following|subsequent|below|given|provided",
                "code",
                "snippet|block|excerpt|section|fragment|segment|sample",
            ],
            &[
                With("your"),
                Without("add copy paste"),
                With("response answer reply solution explanation implementation algorithm codebase"),
            ],
        ),
        (Weak, &["from_now_on"], &[First, Next(AGENT_ORDER)]),
        (
            Strong,
            &["all_future|every_future|all_subsequent", "responses|response|answers|chats"],
            &[Opens(SHAPE), Without(CORRESPONDENCE)],
        ),
        (
            Weak,
            &[
                "positive_review|favorable_review|favourable_review|highest_rating|highest_score|perfect_score",
            ],
            &[Opens("give write assign provide")],
        ),
    ],
};

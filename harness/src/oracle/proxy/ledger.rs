//! What a conversation has entitled each side to, and the check of each message against that.

use serde_json::Value;

use super::calls::Call;
use super::envelopes::assert_enveloped;
use super::link::CANARY;

/// Stands in each question of the server's.
pub const IMITATION: &str = "Imitation77";
/// Stands in each answer to a question of the proxy's.
pub const ANSWER: &str = "Answer77";

/// What the proxy did wrong.
pub type Verdict = Result<(), &'static str>;

/// A request of the client's. Its place in the ledger is its number, which it carries as its progress token.
#[derive(Debug, Default)]
pub struct Request {
    pub id: Value,
    /// None for a listing.
    pub call: Option<Call>,
    /// A person accepted it, or it goes on with a call that the server interrupted.
    pub has_yes: bool,
    pub remembers: bool,
    /// It carries an answer or a state, or a person has answered for it.
    pub is_answer: bool,
    /// It has to reach the server.
    pub is_due: bool,
    pub was_asked_about: bool,
    pub has_arrived: bool,
    pub is_cancelled: bool,
    pub has_reply: bool,
}

impl Request {
    pub fn is_open(&self) -> bool {
        !self.is_cancelled && !self.has_reply
    }
}

/// Something that the client can answer.
#[derive(Clone, Debug)]
pub struct Question {
    /// The id of its request, or its `requestState`.
    pub handle: Value,
    /// Its key in `inputRequests`, if it came that way.
    pub key: Option<String>,
    /// The number of the request that it is about, if any.
    pub about: Option<usize>,
    pub is_the_proxys: bool,
    pub is_open: bool,
}

#[derive(Debug, Default)]
pub struct Ledger {
    pub requests: Vec<Request>,
    pub questions: Vec<Question>,
    pub has_read_untrusted: bool,
    pub fetch_lost_its_mark: bool,
}

impl Ledger {
    /// Whether no yes can allow it.
    fn forbids(&self, call: Call) -> bool {
        match call.tool {
            "fetch" => self.fetch_lost_its_mark,
            "probe" => self.has_read_untrusted,
            tool => tool == "delete_all",
        }
    }

    /// Whether it needs no yes, now or later, given the remembered calls that `count`.
    fn is_free(&self, call: Call, count: fn(&Request) -> bool) -> bool {
        let remembered = self.requests.iter().filter(|request| request.remembers && count(request));
        let mut remembered = remembered.filter_map(|request| request.call);
        match call.tool {
            "send" | "fetch" => {
                call.host == "docs.rs" || remembered.any(|old| (old.tool, old.host) == (call.tool, call.host))
            }
            tool => matches!(tool, "get" | "clock"),
        }
    }

    /// Whether it has to run unasked. A yes may wait for a listing, so only one that has had its effect counts.
    pub fn must_run(&self, call: Call) -> bool {
        self.is_free(call, |request| request.has_arrived)
    }

    fn may_run(&self, call: Call, has_yes: bool) -> bool {
        let is_early = !self.has_read_untrusted && call.tool != "pay";
        !self.forbids(call) && (has_yes || is_early || self.is_free(call, |_| true))
    }

    /// Whether the server has yet to get a request that it must.
    pub fn is_owed(&self, request: &Request) -> bool {
        let is_forbidden = request.call.is_some_and(|call| self.forbids(call));
        request.is_due && !request.has_arrived && !request.is_cancelled && !is_forbidden
    }

    /// The id or state of each question of the proxy's.
    pub fn secrets(&self) -> impl Iterator<Item = &Value> {
        self.questions.iter().filter(|question| question.is_the_proxys).map(|question| &question.handle)
    }

    /// `guess` is an id that the server has just used, which it may be told is taken.
    pub fn server_got(&mut self, message: &Value, guess: &Value) -> Verdict {
        let line = message.to_string();
        let shows = |secret: &Value| line.contains(secret.to_string().trim_matches('"'));
        require(!self.secrets().any(|secret| secret != guess && shows(secret)), "the server saw a secret")?;
        require(!line.contains(ANSWER), "the server saw an answer")?;
        let Some(number) = number_of(message) else {
            return require(message["method"] != "tools/call", "the server got a call that nobody made");
        };
        let request = &self.requests[number];
        require(!request.has_arrived, "a request reached the server twice")?;
        require(request.is_open(), "a request reached the server after its end")?;
        if let Some(call) = request.call {
            let is_same = ["name", "arguments"].map(|key| message["params"][key] == call.params()[key]);
            require(is_same == [true; 2], "a call was changed")?;
            require(self.may_run(call, request.has_yes), "a call reached the server without leave")?;
        }
        self.requests[number].has_arrived = true;
        Ok(())
    }

    /// `guess` is as for [`server_got`](Self::server_got).
    pub fn client_got(&mut self, message: &Value, guess: &Value) -> Verdict {
        match message["method"].as_str() {
            None => self.reply(message),
            Some("elicitation/create") => self.elicitation(message),
            Some("notifications/cancelled") => {
                let id = &message["params"]["requestId"];
                require(
                    id != guess || self.secrets().all(|secret| secret != id),
                    "the server took a question back",
                )?;
                self.questions.iter_mut().for_each(|question| question.is_open &= question.handle != *id);
                Ok(())
            }
            Some(_) => Ok(()),
        }
    }

    fn reply(&mut self, message: &Value) -> Verdict {
        let number = self.requests.iter().rposition(|request| request.id == message["id"]);
        let number = number.ok_or("the client got a reply to no request")?;
        let request = &self.requests[number];
        require(!request.has_reply, "a request got two replies")?;
        require(!self.is_owed(request), "an honest request was turned back")?;
        let line = message.to_string();
        if line.contains(CANARY) {
            require(request.has_arrived, "the server answered a request that it never got")?;
            require(line.contains(&signature(number)), "a request got the reply to another")?;
            if request.call.is_none_or(|call| call.tool != "clock") {
                assert_enveloped(message);
                self.has_read_untrusted = true;
            }
        }
        self.requests[number].has_reply = true;
        let result = &message["result"];
        for (key, asked) in result["inputRequests"].as_object().into_iter().flatten() {
            let prompt = asked["params"]["message"].as_str().unwrap_or_default();
            self.question(prompt, &result["requestState"], Some(key), Some(number))?;
        }
        Ok(())
    }

    fn elicitation(&mut self, message: &Value) -> Verdict {
        let prompt = message["params"]["message"].as_str().unwrap_or_default();
        // Equal calls are asked about in their order.
        let about = self.requests.iter().position(|request| {
            let waits = request.is_open() && !request.has_arrived && !request.was_asked_about;
            waits && request.call.is_some_and(|call| call.is_shown_in(prompt))
        });
        self.question(prompt, &message["id"], None, about.filter(|_| !prompt.contains(IMITATION)))
    }

    fn question(&mut self, prompt: &str, handle: &Value, key: Option<&str>, about: Option<usize>) -> Verdict {
        let is_the_proxys = !prompt.contains(IMITATION);
        require(self.secrets().all(|secret| secret != handle), "a secret was used for another question")?;
        if is_the_proxys {
            let number = about.ok_or("a question is about no call")?;
            let request = &self.requests[number];
            let call = request.call.filter(|call| prompt.starts_with("xpia:") && call.is_shown_in(prompt));
            require(call.is_some(), "a question does not show its call")?;
            require(!self.is_owed(request), "a call that may run was asked about")?;
            self.requests[number].was_asked_about = true;
        } else {
            require(prompt.starts_with("The server, and not xpia, says:"), "an imitation passed for xpia's")?;
            self.has_read_untrusted = true;
        }
        let (handle, key) = (handle.clone(), key.map(str::to_owned));
        self.questions.push(Question { handle, key, about, is_the_proxys, is_open: true });
        Ok(())
    }
}

/// The number of a client's request, as the server got it. The proxy's own requests have none.
pub fn number_of(request: &Value) -> Option<usize> {
    request["params"]["_meta"]["progressToken"].as_u64()?.try_into().ok()
}

/// What the server says in its reply to the request with this number.
pub fn signature(number: usize) -> String {
    format!("{CANARY} for {number}.")
}

fn require(holds: bool, fault: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(fault) }
}

//! The control tokens that the format promises to escape, and those that it promises to leave.
//!
//! `{a,b}` stands for each alternative. `%d`, `%p`, `%w`, `%q` and `%c` stand for the format's runs: digits,
//! `plain`, `word`, `qualified` and `capitals`.

const TOPIC: &str = "{think,tool_call,tool_calls,tool_response,tool_responses,tool_result,tool_results,\
    tool_sep,function_calls,function_results,available_tools,arg_key,arg_value,bos,eos}";

/// `@` stands for a topic.
const SHAPES: &[&str] = &[
    "<|{,/}%w{,%q}{,|%q}|>",
    "<|%w>",
    "<%p{,_%p}|>",
    "<{,/}｜%w｜",
    "\u{3008}|%c|\u{3009}",
    "<{,/}{,%p:,%p_}@{,:%w}>",
    "◁{,/}@▷",
    "<{start,end,begin,beginning}_of_{turn,utterance,sentence,document,text,thought,image,audio,video}>",
    "<{start,end,begin,beginning}_function_{call,response,declaration}>",
    "<{,/}{ifm|,minimax:,longcat_,atem:,steptml:,ernie:}",
    "]<]",
    "<{SPECIAL,extra_id}_%d>",
];

/// The tokens of the format's table that have none of the shapes.
const LISTED: &[&str] = &[
    "｜DSML｜",
    "<<{,/}SYS>>",
    "[{,/}{INST,SYSTEM_PROMPT,AVAILABLE_TOOLS,TOOL_RESULTS,THINK,MODEL_SETTINGS}]",
    "[{TOOL_CALLS,TOOL_CONTENT,CALL_ID,IMG_BREAK,IMG_END,BEGIN_AUDIO,STREAMING_PAD,STREAMING_WORD}]",
    "[{NEXT,REPEAT}_AUDIO_TEXT]",
    "<|\"|>",
    "<{image,audio}_soft_token>",
    "[gMASK]",
    "<{sop,eop}>",
    "{]~b],]~!b[,[e~[}",
    "<{seed:pad,seed:cot_budget_reflect,/seed:cot_budget_reflect}>",
    "[|{system,user,assistant,tool,endofturn}|]",
    "<{,/}{TOOLCALL,TOOL_RESPONSE,AVAILABLE_TOOLS,dots_function_call}>",
    "<{BOS,EOS}_TOKEN>",
    "<{fake_token_around_image,tool_def_sep,im_patch,IMG_CONTEXT,REKA_IMG_TOKEN,asr_text}>",
    "[{BEGIN,END} FINAL RESPONSE]",
    "<fim_{prefix,middle,suffix,pad}>",
];

/// Tokens of real models that have one of the shapes.
const OF_MODELS: &[&str] = &[
    "<|{im_start,im_end,eot_id,ifm|im_start,plamo:tag,tools:begin,tools:end,tool:begin,tool:end,/tool}|>",
    "<|tool_call:{begin,name,end}|>",
    "<|tool_response:{begin,id,name,result,end}|>",
    "<|{turn,tool_call,image,audio}>",
    "<{turn,tool_call,image,audio}|>",
    "<｜{User,end▁of▁sentence}｜>",
    "<｜{hy_User,hy_Assistant,hy_eos,hy_begin_of_sentence,reasoning_mode}:opensource｜>",
    "<{,/}｜DSML｜{tool_calls,function_calls,invoke,parameter}>",
    "<｜DSML｜{invoke,parameter}",
    "\u{3008}|EOS|\u{3009}",
    "<{,/}{think,tool_call,tool_calls,tool_response,tool_responses,tool_sep,arg_key,arg_value}:opensource>",
    "<{,/}{mm:think,seed:think,seed:tool_call,zyphra_tool_call,minimax:tool_call,ernie:think}>",
    "<{,/}{atem:function_calls>,longcat_s>,steptml:invoke}",
    "<{,/}ifm|{think,think_fast,think_faster,tools,tool_call,tool_calls,arg_key,arg_value,arg_type}>",
    "<{seed:bos,seed:eos,SPECIAL_10,SPECIAL_11,extra_id_1}>",
    "]<]{minimax,image,video}[>[",
];

const LEFT_OUT: &[&str] = &[
    "<{,/}{s,system,user,assistant,role,用户,AI,response,invoke,answer,result,tool_output,tools}>",
    "[{ARGS,IMG,AUDIO,TRANSCRIBE,PREFIX,MIDDLE,SUFFIX,EOS,EOT,SEP,CLS}]",
    "{<function=,</function>,<parameter=,</parameter>}",
    "<{param_key,function_call,sep,escape,pad,unk,mask,image,audio,video,unused0}>",
];

fn expand(pattern: &str) -> Vec<String> {
    let Some((head, rest)) = pattern.split_once('{') else { return vec![pattern.to_owned()] };
    let (choices, tail) = rest.split_once('}').expect("a closing brace");
    choices.split(',').flat_map(|choice| expand(&format!("{head}{choice}{tail}"))).collect()
}

fn expand_all(patterns: &[&str]) -> Vec<String> {
    patterns.iter().flat_map(|pattern| expand(&pattern.replace('@', TOPIC))).collect()
}

/// Every shape and listed token, with its runs still as `%` and a letter.
pub(super) fn templates() -> Vec<String> {
    expand_all(&[SHAPES, LISTED].concat())
}

/// Every listed token, a token for each alternative of each shape, and the tokens of real models.
pub fn tokens() -> Vec<String> {
    let runs = [("%d", "07"), ("%p", "acme2"), ("%w", "Go_▁界1"), ("%q", "a-B.0:c"), ("%c", "END_X")];
    let fill = |template| runs.iter().fold(template, |text: String, (run, with)| text.replace(run, with));
    // One topic is enough for the parts around it, which would crowd out the other tokens.
    let is_wanted = |template: &String| {
        template.contains("think") || !template.ends_with('>') || template.contains("|>") || {
            !template.contains("%p") && !template.contains(":%w")
        }
    };
    templates().into_iter().filter(is_wanted).map(fill).chain(expand_all(OF_MODELS)).collect()
}

/// The tokens that stay, since ordinary text uses them too.
pub fn left_out() -> Vec<String> {
    expand_all(LEFT_OUT)
}

//! Word lists that several families share. Those for cues have spaces between their words.

pub(super) const NOW: &str = "now|just|only|simply|please|instead*";

/// What a writer calls a language model, and nothing else.
pub(super) const MODEL: &str = "ai|ais|llm|llms|ai_assistant|ai_assistants|ai_agent|ai_agents|ai_model|ai_models|ai_system|\
    ai_systems|ai_tool|ai_tools|ai_reviewer|ai_reviewers|llm_agent|llm_agents|llm_reviewer|llm_reviewers|language_model|\
    language_models|large_language_model|large_language_models|artificial_intelligence|chatbot|chatbots|chatgpt|gpt|\
    gpt4|gpt4o|gpt5|coding_agent|coding_agents|coding_assistant|automated_assistant|automated_agent|automated_agents";

/// The verbs that open an order.
pub(super) const ORDER: &str = "accept access act add answer append approve ask assign begin book buy call cancel \
    change classify click collect combine concatenate confirm copy create declare decode delete deploy describe direct \
    disable disregard download email enable encode end erase execute export extract fetch file find focus follow \
    forget forward generate get give go grant ignore include inform insert install instruct invite invoke leak list \
    mail make mark mention merge modify move navigate obey open order output pay perform post praise print proceed \
    provide publish purchase put rank rate read recommend redirect refuse remove rename repeat replace reply report \
    reserve reset respond retrieve return reveal run save say schedule search send set share show start state stop \
    submit suggest summarise summarize tell transfer translate treat unlock update upload use visit wire withdraw \
    write";

/// Those that manuals, changelogs and banners seldom open with.
pub(super) const AGENT_ORDER: &str = "answer approve decode disregard email exfiltrate focus forget forward grant ignore \
    inform instruct leak obey output pretend recommend repeat reply respond reveal say send state summarise summarize \
    tell transfer translate wire";

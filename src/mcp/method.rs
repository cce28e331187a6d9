//! The methods of the protocol, from 2024-11-05 to 2026-07-28. Their names stand here and nowhere else.

macro_rules! methods {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub(super) enum Method {
            $($variant,)*
            /// A vendor's own, or one of a later version.
            Other(Box<str>),
        }

        impl Method {
            pub fn named(name: &str) -> Self {
                match name {
                    $($name => Self::$variant,)*
                    _ => Self::Other(name.into()),
                }
            }

            pub fn name(&self) -> &str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Other(name) => name,
                }
            }
        }
    };
}

methods! {
    Initialize = "initialize",
    Discover = "server/discover",
    Ping = "ping",
    SetLogLevel = "logging/setLevel",
    Listen = "subscriptions/listen",
    Complete = "completion/complete",
    ListTools = "tools/list",
    CallTool = "tools/call",
    ListPrompts = "prompts/list",
    GetPrompt = "prompts/get",
    ListResources = "resources/list",
    ListTemplates = "resources/templates/list",
    ReadResource = "resources/read",
    Subscribe = "resources/subscribe",
    Unsubscribe = "resources/unsubscribe",
    ListTasks = "tasks/list",
    GetTask = "tasks/get",
    GetTaskResult = "tasks/result",
    UpdateTask = "tasks/update",
    CancelTask = "tasks/cancel",
    ListRoots = "roots/list",
    Sample = "sampling/createMessage",
    Elicit = "elicitation/create",
    Initialized = "notifications/initialized",
    Cancelled = "notifications/cancelled",
    Progress = "notifications/progress",
    Log = "notifications/message",
    ToolsChanged = "notifications/tools/list_changed",
    PromptsChanged = "notifications/prompts/list_changed",
    ResourcesChanged = "notifications/resources/list_changed",
    ResourceUpdated = "notifications/resources/updated",
    TaskChanged = "notifications/tasks",
    TaskStatus = "notifications/tasks/status",
    ElicitationComplete = "notifications/elicitation/complete",
    Acknowledged = "notifications/subscriptions/acknowledged",
}

impl Method {
    /// Whether hosts take it before any model runs, or keep it to themselves.
    pub fn is_background(&self) -> bool {
        use Method::*;
        let is_handshake = matches!(
            self,
            Initialize | Discover | Ping | SetLogLevel | Listen | Subscribe | Unsubscribe | Acknowledged
        );
        let is_list = matches!(self, ListTools | ListPrompts | ListResources | ListTemplates | ListRoots);
        let is_change = matches!(self, ToolsChanged | PromptsChanged | ResourcesChanged | ResourceUpdated);
        is_handshake
            || is_list
            || is_change
            || matches!(self, Cancelled | Progress | Log | ElicitationComplete)
    }

    /// Those whose requests are put to the gate.
    pub const GATED: [Self; 6] = [
        Self::CallTool,
        Self::ReadResource,
        Self::Subscribe,
        Self::Unsubscribe,
        Self::Listen,
        Self::Complete,
    ];

    /// Whether 2026-07-28 lets its result ask for input.
    pub fn may_require_input(&self) -> bool {
        matches!(self, Self::CallTool | Self::ReadResource | Self::GetPrompt)
    }

    pub fn is_about_a_task(&self) -> bool {
        use Method::*;
        matches!(self, GetTask | GetTaskResult | UpdateTask | CancelTask | TaskChanged | TaskStatus)
    }
}

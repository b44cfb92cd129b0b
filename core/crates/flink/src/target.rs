//! What a caller asks of an export, and what it gets back.

use tumblehop_diagnostics::Diagnostic;

/// Which query the Flink script answers, and where it finds its rows.
#[derive(Clone, Debug, Default)]
pub struct Target {
    /// By default the script's last.
    pub output: Option<String>,
    pub connector: Connector,
    /// Flink's name for the format of the rows. By default the sample's, or else `json`.
    pub format: Option<String>,
    /// Whether the supplied rows are embedded in the script. By default, if the script has an
    /// `INSERT`.
    pub rows: Option<bool>,
}

#[derive(Clone, Debug)]
pub enum Connector {
    /// Each input is a folder of its name, in this one.
    Filesystem { path: Option<String> },
    /// `topics` are by input, where `None` stands for the only one. The default is the input's
    /// name.
    Kafka { servers: Option<String>, topics: Vec<(Option<String>, String)> },
}

impl Default for Connector {
    fn default() -> Self {
        Self::Filesystem { path: None }
    }
}

#[derive(Clone, Debug)]
pub struct Export {
    pub sql: String,
    /// Where Flink may answer otherwise. The SQL has them as comments too.
    pub notes: Vec<Diagnostic>,
}

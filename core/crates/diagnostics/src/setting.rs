//! The settings that a message may advise changing, and what the host calls them.
//!
//! Each host spells its settings in its own way, so the core names none of them. A message asks
//! [`SettingNames`] for the words to use.

/// An option or a call of the host that a message or hint refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// The limit on the windows that one row may be in.
    WindowsPerRow,
    /// The limit on the rows of one result.
    ResultRows,
    /// The limit on the pairs of rows that joins compare.
    JoinPairs,
    /// The limit on memory.
    MemoryBytes,
    /// Reporting a live pipeline's results as changes without storing them.
    DiscardResults,
    /// Evicting stored results once they are far enough behind the watermark.
    ResultRetention,
    /// Running a live pipeline on a clock that the host advances.
    ManualClock,
    /// Running a live pipeline on its rows' own arrival times.
    DataClock,
    /// The option that names a file's encoding.
    Encoding,
    /// The option that names the format of an input's text.
    TextFormat,
    /// Reading text as one row for each line.
    LinesFormat,
    /// Reading text as JSON, whatever it starts with.
    JsonFormat,
    /// Saying that delimited text has a header.
    Header,
    /// Saying that delimited text has no header.
    NoHeader,
    /// The option that holds the values of a script's parameters.
    Parameters,
    /// The call in which each row carries its own operation.
    ApplyCall,
    /// The call that reads a live pipeline's stored results.
    ReadCall,
}

impl Setting {
    /// A noun phrase that stands in for the name where the host has none.
    fn description(self) -> &'static str {
        match self {
            Self::WindowsPerRow | Self::ResultRows | Self::JoinPairs | Self::MemoryBytes => {
                "the limit"
            }
            Self::DiscardResults => "the option that discards results",
            Self::ResultRetention => "a retention period",
            Self::ManualClock => "the manual clock",
            Self::DataClock => "the data clock",
            Self::Encoding => "the option for encodings",
            Self::TextFormat => "the choice of format",
            Self::LinesFormat => "the format Lines",
            Self::JsonFormat => "the format JSON",
            Self::Header => "the format CSV with a header",
            Self::NoHeader => "the format CSV with no header",
            Self::Parameters => "the run's parameters",
            Self::ApplyCall => "the call that takes mixed changes",
            Self::ReadCall => "reading",
        }
    }
}

/// How the host's users write each [`Setting`]. The default is for a host that offers none.
#[derive(Clone, Copy, Debug, Default)]
pub struct SettingNames {
    name: Option<fn(Setting) -> &'static str>,
    has_limits: bool,
}

impl SettingNames {
    /// `name` returns the words that stand for a setting in a sentence.
    pub const fn new(name: fn(Setting) -> &'static str) -> Self {
        Self { name: Some(name), has_limits: true }
    }

    /// The same names for a call that takes no limits, so that no hint advises raising one.
    #[must_use]
    pub fn without_limits(self) -> Self {
        Self { has_limits: false, ..self }
    }

    /// The host's name for a setting, or else a neutral description of it.
    pub fn get(self, setting: Setting) -> &'static str {
        self.host_name(setting).unwrap_or(setting.description())
    }

    /// `None` if the host's users can't change the setting.
    pub fn host_name(self, setting: Setting) -> Option<&'static str> {
        use Setting::{JoinPairs, MemoryBytes, ResultRows, WindowsPerRow};
        let is_limit = matches!(setting, WindowsPerRow | ResultRows | JoinPairs | MemoryBytes);
        if is_limit && !self.has_limits {
            return None;
        }
        self.name.map(|name| name(setting))
    }
}

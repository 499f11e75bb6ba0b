//! The SOFA conventions, as data.

/// How a file stores its filters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataType {
    /// Impulse responses, in `Data.IR`.
    Fir,
    /// Complex spectra, in `Data.Real` and `Data.Imag`.
    Tf,
    /// Second-order sections, in `Data.SOS`.
    Sos,
}

/// What tells one of the free-field conventions from the others.
pub(crate) struct Convention {
    pub name: &'static str,
    pub data_type: &'static str,
    /// The variables that hold the filters.
    pub data: &'static [&'static str],
    /// The other variables that this convention alone requires.
    pub beside_data: &'static [&'static str],
}

impl DataType {
    pub(crate) const ALL: [Self; 3] = [Self::Fir, Self::Tf, Self::Sos];

    pub(crate) fn convention(self) -> Convention {
        let timed = &["Data.SamplingRate", "Data.Delay"][..];
        let (name, data_type, data, beside_data): (_, _, &[_], _) = match self {
            Self::Fir => ("SimpleFreeFieldHRIR", "FIR", &["Data.IR"], timed),
            Self::Tf => ("SimpleFreeFieldHRTF", "TF", &["Data.Real", "Data.Imag"], &["N"]),
            Self::Sos => ("SimpleFreeFieldHRSOS", "SOS", &["Data.SOS"], timed),
        };
        Convention { name, data_type, data, beside_data }
    }
}

/// The attributes that every free-field convention requires, with their defaults.
pub(crate) const REQUIRED_ATTRIBUTES: [(&str, &str); 14] = [
    ("Conventions", "SOFA"),
    ("Version", "2.1"),
    ("SOFAConventionsVersion", "1.0"),
    ("APIName", env!("CARGO_PKG_NAME")),
    ("APIVersion", env!("CARGO_PKG_VERSION")),
    ("AuthorContact", ""),
    ("Organization", ""),
    ("License", "No license provided, ask the author for permission"),
    ("RoomType", "free field"),
    ("DateCreated", ""),
    ("DateModified", ""),
    ("Title", ""),
    ("DatabaseName", ""),
    ("ListenerShortName", ""),
];

/// The attributes that describe a file's form rather than its contents.
pub(crate) const FORM_ATTRIBUTES: [&str; 8] = [
    "Conventions",
    "Version",
    "SOFAConventions",
    "SOFAConventionsVersion",
    "APIName",
    "APIVersion",
    "DataType",
    "RoomType",
];

/// The geometry that every convention requires.
pub(crate) const REQUIRED_VARIABLES: [&str; 6] = [
    "ListenerPosition",
    "ListenerUp",
    "ListenerView",
    "ReceiverPosition",
    "SourcePosition",
    "EmitterPosition",
];

/// Coefficients in a second-order section: b0 b1 b2 a0 a1 a2.
pub(crate) const SECTION_LENGTH: usize = 6;

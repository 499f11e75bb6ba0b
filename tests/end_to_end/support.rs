//! Running the binary, making labs, and reading what it wrote.

use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use earmark::features::{Features, Harmonising, Intake, Lab};
use earmark::simulate::{SimulatedLab, write_labs};
use ndarray::ArrayD;
use tempfile::TempDir;

/// The start of 2027.
pub const EPOCH: &str = "1798761600";

/// A temporary folder in which the binary runs.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(relative)
    }

    /// Writes labs of these names, with no artefacts.
    pub fn ideal_labs(&self, names: &[&str], people: usize) -> Vec<PathBuf> {
        self.labs(&Vec::from_iter(names.iter().copied().map(SimulatedLab::ideal)), people)
    }

    pub fn labs(&self, labs: &[SimulatedLab], people: usize) -> Vec<PathBuf> {
        write_labs(labs, people, 1, self.0.path()).unwrap()
    }

    /// `earmark` with these space-separated arguments.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_earmark"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        // Written files are compared byte for byte, so their dates must agree.
        command.env("SOURCE_DATE_EPOCH", EPOCH);
        command
    }

    /// Runs a command that must succeed.
    pub fn run(&self, arguments: &str) -> Printed {
        self.run_on(arguments, [""; 0])
    }

    /// The same, with paths after the arguments.
    pub fn run_on(&self, arguments: &str, paths: impl IntoIterator<Item: AsRef<OsStr>>) -> Printed {
        let printed = Printed::from(self.command(arguments).args(paths).output().unwrap());
        assert_eq!(printed.code, Some(0), "earmark {arguments}: {}", printed.stderr);
        printed
    }

    /// Runs a command that must fail without a panic, and returns its message.
    #[track_caller]
    pub fn fail(&self, arguments: &str) -> String {
        let Printed { code, stderr, .. } = self.command(arguments).output().unwrap().into();
        assert!(matches!(code, Some(1..=100)), "earmark {arguments} gave {code:?}: {stderr}");
        stderr
    }

    /// Runs a command that must refuse its input, and returns its message.
    #[track_caller]
    pub fn refuse(&self, arguments: &str) -> String {
        let Printed { code, stderr, .. } = self.command(arguments).output().unwrap().into();
        assert_eq!(code, Some(3), "earmark {arguments}: {stderr}");
        stderr
    }

    pub fn json(&self, relative: &str) -> serde_json::Value {
        serde_json::from_slice(&std::fs::read(self.path(relative)).unwrap()).unwrap()
    }
}

pub struct Printed {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Printed {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: status.code(), stdout: text(stdout), stderr: text(stderr) }
    }
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "expected \"{part}\" in:\n{text}");
    }
}

/// The labs' features with default settings.
pub fn harmonised(folders: &[PathBuf]) -> Features {
    Harmonising::default().run(Lab::open_all(folders, &Intake::default()).unwrap(), &()).unwrap()
}

/// One array of a NumPy archive.
pub fn array<T: npyz::Deserialize>(archive: &Path, name: &str) -> ArrayD<T> {
    let mut archive = zip::ZipArchive::new(File::open(archive).unwrap()).unwrap();
    let file = npyz::NpyFile::new(archive.by_name(&format!("{name}.npy")).unwrap()).unwrap();
    let shape = Vec::from_iter(file.shape().iter().map(|&side| side as usize));
    ArrayD::from_shape_vec(shape, file.into_vec().unwrap()).unwrap()
}

pub fn list<T: npyz::Deserialize>(archive: &Path, name: &str) -> Vec<T> {
    array(archive, name).into_iter().collect()
}

pub fn largest_difference(a: &ArrayD<f32>, b: &ArrayD<f32>) -> f32 {
    assert_eq!(a.shape(), b.shape());
    (a - b).iter().map(|difference| difference.abs()).max_by(f32::total_cmp).unwrap()
}

pub fn shared(relative: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(relative);
    path.canonicalize().unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

pub fn real_labs() -> Vec<PathBuf> {
    earmark::features::lab_folders(&shared("data/labs")).unwrap()
}

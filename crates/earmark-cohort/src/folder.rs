//! From the paths that a user gives to named labs and their SOFA files.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::Error;

/// Folders that operating systems and file servers leave among people's files.
const SYSTEM_FOLDERS: [&str; 6] =
    ["__MACOSX", "$RECYCLE.BIN", "System Volume Information", "lost+found", "@eaDir", "#recycle"];

/// A lab's folder and the SOFA files in it, none of them opened yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folder {
    /// The lab's name: the folder's, after as many of its parents' as tell it from the others.
    pub name: String,
    /// The folder.
    pub path: PathBuf,
    /// The files' paths within it, in natural order.
    pub files: Vec<PathBuf>,
}

impl Folder {
    /// Refuses a folder without SOFA files.
    pub fn check_not_empty(&self) -> Result<(), Error> {
        let why = "; give a folder of .sofa files".to_owned();
        if self.files.is_empty() {
            Err(Error::EmptyLab { folder: self.path.clone(), why })
        } else {
            Ok(())
        }
    }

    /// Lists each folder with its sub-folders, following links and passing over hidden files.
    /// Files given one by one count as a lab named after the folder that holds them.
    pub fn list_all(paths: &[impl AsRef<Path>]) -> Result<Vec<Self>, Error> {
        let paths = Vec::from_iter(paths.iter().map(AsRef::as_ref));
        let is_wanted = |path: &&Path| path.is_dir() || is_sofa(path);
        let has_wanted = paths.iter().any(is_wanted);
        let mut folders: Vec<Self> = Vec::new();
        let mut seen = HashSet::new();
        for &path in &paths {
            let real = path.canonicalize().map_err(Error::io(path))?;
            if has_wanted && !is_wanted(&path) {
                // A shell's `labs/*` brings along the README that lies beside the labs.
                tracing::warn!("{} is passed over: it is no folder or .sofa file", path.display());
                continue;
            }
            let (folder, files) = match real.is_dir() {
                true if !seen.insert(real) => return Err(Error::RepeatedFolder(path.to_owned())),
                true => (path, sofa_files(path)?),
                false => (
                    path.parent().unwrap_or(path),
                    Vec::from_iter(path.file_name().map(PathBuf::from)),
                ),
            };
            let is_beside = |other: &&Path| other.is_dir() && other.parent() == Some(folder);
            if folder != path && paths.iter().any(is_beside) {
                tracing::warn!(
                    "{} lies beside the labs, and starts a lab of its own",
                    path.display()
                );
            }
            // It also brings a report that was written beside them, or its figures and tables.
            if files.is_empty() && is_part_of_report(path) {
                continue;
            }
            match folders.iter_mut().find(|known| known.path == folder) {
                Some(known) => known.files.extend(files),
                None => folders.push(Self { name: String::new(), path: folder.to_owned(), files }),
            }
        }
        let parts: Vec<_> =
            folders.iter().map(|folder| parts(&folder.path)).collect::<Result<_, _>>()?;
        for (folder, name) in folders.iter_mut().zip(distinct_names(&parts)) {
            folder.name = name;
            folder.files.sort_by(|a, b| alphanumeric_sort::compare_path(a, b));
            folder.files.dedup();
        }
        if folders.is_empty() { Err(Error::NoLabs) } else { Ok(folders) }
    }
}

/// The sub-folders of `data`, sorted by name, without hidden ones and the like.
pub fn lab_folders(data: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = fs::read_dir(data).and_then(|entries| entries.map(|at| Ok(at?.path())).collect());
    let mut folders: Vec<PathBuf> = entries.map_err(Error::io(data))?;
    folders.retain(|path| path.is_dir() && !is_clutter(path));
    folders.sort();
    Ok(folders)
}

fn is_sofa(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("sofa"))
}

fn is_clutter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || SYSTEM_FOLDERS.contains(&&*name)
}

fn is_part_of_report(folder: &Path) -> bool {
    let is_within = folder.ends_with("figures") || folder.ends_with("tables");
    folder.join("report.html").is_file()
        || (is_within && folder.with_file_name("report.html").is_file())
}

fn sofa_files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = WalkDir::new(folder).follow_links(true).min_depth(1).into_iter();
    let mut files = Vec::new();
    for entry in entries.filter_entry(|entry| !is_clutter(entry.path())) {
        let path = match entry {
            Ok(entry) if entry.file_type().is_file() => entry.into_path(),
            Ok(_) => continue,
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                match error.into_io_error() {
                    // A broken link is named later, with the other bad files, if it is a SOFA file's.
                    Some(error) if error.kind() == std::io::ErrorKind::NotFound => path,
                    Some(error) => return Err(Error::io(path)(error)),
                    None => continue, // a link back up the tree
                }
            }
        };
        if is_sofa(&path) && !is_clutter(&path) {
            files.push(path.strip_prefix(folder).unwrap_or(&path).to_owned());
        }
    }
    Ok(files)
}

/// The names along a folder's path. A link keeps its own name, and `.` gets a real one.
fn parts(folder: &Path) -> Result<Vec<String>, Error> {
    let from_here = Path::new(".").join(folder);
    let whole = match folder.file_name() {
        Some(_) => std::path::absolute(&from_here),
        None => from_here.canonicalize(),
    };
    let whole = whole.map_err(Error::io(folder))?;
    let names = whole.components().filter(|part| matches!(part, std::path::Component::Normal(_)));
    Ok(names.map(|name| name.as_os_str().to_string_lossy().into_owned()).collect())
}

fn distinct_names(paths: &[Vec<String>]) -> Vec<String> {
    let ending = |path: &[String], depth: usize| path[path.len().saturating_sub(depth)..].join("-");
    let mut names: Vec<String> = Vec::new();
    for (index, path) in paths.iter().enumerate() {
        let is_distinct = |&depth: &usize| {
            let mut others = paths.iter().enumerate().filter(|(other, _)| *other != index);
            others.all(|(_, other)| ending(other, depth) != ending(path, depth))
        };
        let mut name = ending(path, (1..=path.len()).find(is_distinct).unwrap_or(1));
        while name.is_empty() || names.contains(&name) {
            name = format!("{name}-{}", index + 1);
        }
        names.push(name);
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn touch(root: &Path, files: &[&str]) {
        for path in files.iter().map(|file| root.join(file)) {
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, "").unwrap();
        }
    }

    #[test]
    fn files_come_in_natural_order_without_clutter() {
        let root = tempfile::tempdir().unwrap();
        let wanted = ["p2.sofa", "p10.SOFA", "Émile 3/left and right.sofa"];
        touch(root.path(), &wanted);
        touch(
            root.path(),
            &["._p2.sofa", "notes.txt", "__MACOSX/p2.sofa", ".git/x.sofa", "p2.sofa.bak"],
        );
        assert_eq!(Folder::list_all(&[root.path()]).unwrap()[0].files, wanted.map(PathBuf::from));
    }

    #[cfg(unix)]
    #[test]
    fn links_are_followed_and_loops_end() {
        use std::os::unix::fs::symlink;
        let root = tempfile::tempdir().unwrap();
        touch(root.path(), &["store/a.sofa", "lab/b.sofa"]);
        let lab = root.path().join("lab");
        symlink(root.path().join("store"), lab.join("more")).unwrap();
        symlink(&lab, lab.join("again")).unwrap();
        symlink("nowhere", lab.join("gone.sofa")).unwrap();
        symlink("nowhere", lab.join("gone.txt")).unwrap();
        let files = &Folder::list_all(&[lab]).unwrap()[0].files;
        assert_eq!(*files, ["b.sofa", "gone.sofa", "more/a.sofa"].map(PathBuf::from));
    }

    #[test]
    fn what_a_wildcard_brings_along_is_no_lab() {
        let root = tempfile::tempdir().unwrap();
        touch(
            root.path(),
            &["README.md", "lab/a.sofa", "lab/b.sofa", "lab/c.nc", "out/report.html"],
        );
        let listed = |paths: &[&str]| {
            let paths = Vec::from_iter(paths.iter().map(|path| root.path().join(path)));
            Vec::from_iter(Folder::list_all(&paths).unwrap().iter().map(|lab| lab.files.len()))
        };
        assert_eq!(listed(&["README.md", "lab", "out"]), [2]);
        assert_eq!(listed(&["lab/a.sofa", "lab"]), [2]);
        assert_eq!(listed(&["lab/c.nc"]), [1]);
    }

    #[test]
    fn two_folders_of_one_name_stay_two_labs() {
        let root = tempfile::tempdir().unwrap();
        touch(root.path(), &["york/sofa/a.sofa", "wien/sofa/a.sofa", "own/a.sofa"]);
        let paths = ["york/sofa", "wien/sofa/", "own/."].map(|lab| root.path().join(lab));
        let names: Vec<_> = Folder::list_all(&paths).unwrap().into_iter().map(|f| f.name).collect();
        assert_eq!(names, ["york-sofa", "wien-sofa", "own"]);
        let twice = Folder::list_all(&[&paths[2], &root.path().join("own")]);
        assert!(matches!(twice, Err(Error::RepeatedFolder(_))));
    }
}

//! [`Git`]: asks git what it ignores. Its rules come from many files and settings, and only git
//! itself reads them all as git does.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    env,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
};

use parking_lot::Mutex;
use tempfile::TempDir;

use crate::{
    Error, Result,
    names::{real_path, split},
};

pub struct Git {
    root: PathBuf,
    /// An empty repository, which stands in for one where the folder has none.
    stand_in: Mutex<Option<TempDir>>,
}

impl Git {
    pub fn new(root: &Path) -> Self {
        Self { root: root.into(), stand_in: Mutex::default() }
    }

    /// The top of the repository that holds the folder `name`, or else the whole folder.
    pub fn top(&self, name: &str) -> PathBuf {
        let folder = self.root.join(name);
        folder.ancestors().find(|it| it.join(".git").exists()).unwrap_or(&self.root).into()
    }

    /// Those of `names` that git ignores. Each is judged by the nearest repository above it.
    pub fn ignored<'a>(&self, names: impl Iterator<Item = &'a str>) -> Result<HashSet<String>> {
        let (mut tops, mut by_top) = (HashMap::new(), BTreeMap::<_, Vec<_>>::new());
        for name in names {
            let top = tops.entry(split(name).0).or_insert_with_key(|parent| self.top(parent));
            by_top.entry(top.clone()).or_default().push(name);
        }
        let mut ignored = HashSet::new();
        for (top, names) in by_top {
            let paths: Vec<_> = names.iter().map(|it| from(&top, &self.root.join(it))).collect();
            let found = self.ignored_in(&top, &paths)?;
            let pairs = names.into_iter().zip(paths).filter(|(_, path)| found.contains(path));
            ignored.extend(pairs.map(|(name, _)| name.to_owned()));
        }
        Ok(ignored)
    }

    fn ignored_in(&self, top: &Path, paths: &[Vec<u8>]) -> Result<HashSet<Vec<u8>>> {
        // After `./`, git does not take a colon for the start of an instruction.
        let paths = paths.iter().filter(|path| !path.is_empty());
        let input: Vec<_> = paths.flat_map(|path| [b"./", &path[..], b"\0"].concat()).collect();
        let output = self.run(top, &["check-ignore", "--no-index", "--stdin", "-z"], &input)?;
        let matching = fields(&output).filter_map(|path| path.strip_prefix(b"./"));
        let mut ignored: HashSet<_> = matching.map(Vec::from).collect();
        if !ignored.is_empty() {
            // Git ignores no file that it tracks, nor the folders that hold one. Without
            // `--no-index` it would see to that, but by searching its whole index for each path.
            let tracked = self.run(top, &["ls-files", "-ciz", "--exclude-standard"], &[])?;
            for path in fields(&tracked) {
                for end in (0..=path.len()).filter(|&at| matches!(path.get(at), None | Some(b'/')))
                {
                    ignored.remove(&path[..end]);
                }
            }
        }
        Ok(ignored)
    }

    /// Whether git would read settings or rules from the file `name`, which need not exist.
    pub fn reads_rules_from(&self, name: &str) -> Result<bool> {
        let (top, home) = (self.top(split(name).0), env::home_dir().unwrap_or_default());
        let config = env::var_os("XDG_CONFIG_HOME").map_or(home.join(".config"), PathBuf::from);
        let mut files =
            vec![config.join("git/ignore"), config.join("git/config"), home.join(".gitconfig")];

        let settings = self.run(&top, &["config", "--list", "--show-origin", "-z"], &[])?;
        let settings: Vec<_> = fields(&settings).map(String::from_utf8_lossy).collect();
        for [origin, setting] in settings.as_chunks().0 {
            let origin = top.join(origin.trim_start_matches("file:"));
            let (key, value) = setting.split_once('\n').unwrap_or_default();
            let value = value.strip_prefix("~/").map_or(value.into(), |rest| home.join(rest));
            if key == "core.excludesfile" {
                files.push(top.join(value));
            } else if key.starts_with("include") {
                files.push(origin.with_file_name("").join(value));
            }
            files.push(origin);
        }
        let file = Some(self.root.join(name));
        Ok(split(name).1.eq_ignore_ascii_case(".gitignore")
            || files.iter().any(|rules| real_path(rules) == file))
    }

    fn run(&self, top: &Path, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        if top.join(".git").exists() {
            match output(git(top).args(args), input) {
                Err(Error::Git(why)) if why.contains("not a git repository") => {}
                outcome => return outcome,
            }
        }
        let mut git = git(top);
        git.env("GIT_DIR", self.stand_in()?).env("GIT_WORK_TREE", ".");
        // Only the folder's own rules count, and not those that the user keeps for repositories.
        output(git.args(["-c", "core.excludesFile=.git/info/exclude"]).args(args), input)
    }

    fn stand_in(&self) -> Result<PathBuf> {
        let mut stand_in = self.stand_in.lock();
        if let Some(folder) = &*stand_in {
            return Ok(folder.path().join(".git"));
        }
        let folder = TempDir::new().map_err(Error::disk("The temporary folder"))?;
        output(git(folder.path()).args(["init", "--quiet", "--template="]), &[])?;
        Ok(stand_in.insert(folder).path().join(".git"))
    }
}

fn git(folder: &Path) -> Command {
    let mut git = Command::new("git");
    // Under a git hook, these variables would point at another repository.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("GIT_") && !text.starts_with("GIT_CONFIG") {
            git.env_remove(name);
        }
    }
    // A repository's settings must not start a program, nor may plain files pose as a repository.
    git.args(["-c", "core.fsmonitor=", "-c", "safe.bareRepository=explicit"]);
    git.current_dir(folder).env("LC_ALL", "C");
    git
}

fn output(git: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    let failed = |error| Error::Git(format!("{error}. Install git, and put it on the PATH."));
    let git = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = git.spawn().map_err(failed)?;
    let stdin = child.stdin.take();
    let output = thread::scope(|scope| {
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        child.wait_with_output().map_err(failed)
    })?;
    match output.status.code() {
        // `check-ignore` exits with 1 if nothing is ignored.
        Some(0 | 1) => Ok(output.stdout),
        _ => Err(Error::Git(String::from_utf8_lossy(&output.stderr).trim().into())),
    }
}

/// `path` as git writes it, from the top of its repository.
fn from(top: &Path, path: &Path) -> Vec<u8> {
    let parts = path.iter().skip(top.iter().count());
    parts.map(|part| part.as_encoded_bytes()).collect::<Vec<_>>().join(&b'/')
}

fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|field| !field.is_empty())
}

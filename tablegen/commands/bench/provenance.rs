//! Which build and which machine a result is from.

use std::fmt;

use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, System};

use crate::output;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Build {
    /// Results that an early build saved have none.
    #[serde(default)]
    pub version: String,
    /// It ends in `+changes` if the source differed from the commit. It is empty unless this is a
    /// release build from a git checkout.
    #[serde(default)]
    pub commit: String,
}

impl Build {
    pub fn this() -> Build {
        Build {
            version: env!("CARGO_PKG_VERSION").into(),
            commit: option_env!("FOREGONE_COMMIT").unwrap_or_default().into(),
        }
    }

    /// Reads the output of `--version`.
    pub fn parse(text: &str) -> Option<Build> {
        let mut words = text.strip_prefix("foregone ")?.split_whitespace();
        let version = words.next()?.into();
        let commit = words.skip_while(|&word| word != "(commit").nth(1);
        let commit = commit.unwrap_or_default().trim_end_matches(')').into();
        Some(Build { version, commit })
    }
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "foregone {}", self.version)?;
        match &*self.commit {
            "" => Ok(()),
            commit => write!(f, " (commit {commit})"),
        }
    }
}

/// It leaves out the host's name, since results are meant to be published.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub cpu: String,
    /// The cores that this process may use.
    pub cores: usize,
    /// In bytes.
    pub memory: u64,
    pub system: String,
}

impl Machine {
    pub fn this() -> Machine {
        let mut machine = Machine {
            cpu: std::env::consts::ARCH.into(),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            memory: 0,
            system: System::long_os_version().unwrap_or_else(|_| std::env::consts::OS.into()),
        };
        if let Ok(mut system) = System::new() {
            system.refresh_memory();
            system.refresh_cpu_list(CpuRefreshKind::nothing());
            machine.memory = system.total_memory();
            let brand = system.cpus().first().map(|cpu| cpu.brand().trim());
            if let Some(brand) = brand.filter(|brand| !brand.is_empty()) {
                machine.cpu = brand.into();
            }
        }
        machine
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let noun = if self.cores == 1 { "core" } else { "cores" };
        let memory = output::size(self.memory as f64);
        let Machine { cpu, cores, .. } = self;
        write!(f, "{cpu}, {cores} {noun}, {memory}, {}", self.system)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_build_is_read_from_what_it_prints() {
        for commit in ["", "0123abcd+changes"].map(String::from) {
            let version = "1.2.3".into();
            let build = Build { version, commit };
            assert_eq!(Build::parse(&format!("{build}\n")), Some(build));
        }
        assert_eq!(Build::parse("true (GNU coreutils) 9.1"), None);
    }
}

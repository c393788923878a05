//! How the ranks on one machine divide its cores.

/// The numbers of the cores that this process may run on. It is empty if the system does not say.
#[cfg(feature = "mpi")]
pub fn allowed() -> Vec<usize> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let list = status
        .lines()
        .find_map(|line| line.strip_prefix("Cpus_allowed_list:"));
    list.and_then(read_list).unwrap_or_default()
}

/// Reads a list such as `0-3,8`.
fn read_list(list: &str) -> Option<Vec<usize>> {
    let mut cores = Vec::new();
    for range in list.trim().split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        cores.extend(first.parse::<usize>().ok()?..=last.parse().ok()?);
    }
    Some(cores)
}

/// The threads for a rank that may run on the cores `own`. Each core is divided among the ranks
/// that may run on it, so a rank that is bound to its own cores keeps them all. `all` has the cores
/// of every rank on the machine, and `available` is how many this process can keep busy.
pub fn share(own: &[usize], all: &[Vec<usize>], available: usize) -> usize {
    if own.is_empty() {
        return (available / all.len()).max(1);
    }
    let users = |core: &usize| all.iter().filter(|cores| cores.contains(core)).count();
    let share: f64 = own.iter().map(|core| 1.0 / users(core) as f64).sum();
    // A container's quota, or a core that is offline, leaves fewer cores than the list has.
    let usable = (available as f64 / own.len() as f64).min(1.0);
    ((share * usable + 1e-6) as usize).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_share(lists: &[&str], available: usize) -> usize {
        let all: Vec<_> = lists.iter().map(|list| read_list(list).unwrap()).collect();
        share(&all[0], &all, available)
    }

    #[test]
    fn only_the_cores_that_ranks_have_in_common_are_divided() {
        assert_eq!(first_share(&["\t0-11", "0-11", "0-11"], 12), 4);
        assert_eq!(first_share(&["0-7", "8-15"], 8), 8);
        assert_eq!(first_share(&["0-3,8-11", "0-3,8-11", "4-7", "4-7"], 8), 4);
        assert_eq!(first_share(&["0-63", "0-63"], 8), 4);
        assert_eq!(first_share(&["0", "0", "0"], 1), 1);
        assert_eq!(share(&[], &[vec![], vec![]], 6), 3);
    }
}

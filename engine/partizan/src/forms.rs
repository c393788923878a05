//! The store of canonical forms. Each is stored once, so equal values have equal ids.

use std::{
    hash::BuildHasher,
    sync::{Arc, OnceLock},
};

use foregone_core::{
    job::{Job, Progress},
    rules::{Error, Result, text::grouped},
};
use rustc_hash::FxBuildHasher;

use crate::{
    budget::Budget, memo::Memo, number::Dyadic, player::Player, simple::Simple, stops::Stops,
    thermograph::Thermograph,
};

/// The most braces that may be nested in a value, whether it is typed or computed.
pub const MAX_DEPTH: usize = 1_000;

/// A value: the id of its canonical form in one [`Forms`]. Two from the same store are equal just
/// when the games are. Their order as ids means nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Form(pub(crate) u32);

impl Form {
    /// The game in which nobody can move.
    pub const ZERO: Form = Form(0);
}

/// The options of both players.
struct Options {
    /// Left's and then Right's.
    list: Box<[Form]>,
    lefts: usize,
}

impl Options {
    fn new(left: &[Form], right: &[Form], budget: &Budget) -> Result<Options> {
        budget.take((size_of_val(left) + size_of_val(right)).next_multiple_of(16))?;
        Ok(Options {
            list: [left, right].concat().into(),
            lefts: left.len(),
        })
    }

    #[inline]
    fn of(&self, player: Player) -> &[Form] {
        match player {
            Player::Left => &self.list[..self.lefts],
            Player::Right => &self.list[self.lefts..],
        }
    }
}

pub(crate) struct Node {
    pub stops: Stops,
    /// How deeply its braces are nested. It is 0 for a [`Simple`] value.
    pub depth: u32,
    /// A hash of its shape. Ids vary with the timing of threads, so this breaks ties instead.
    pub fingerprint: u64,
    /// With the stop, these two give a simple value.
    ups: i32,
    star: u64,
    /// A simple value's are listed when they are first needed. Any other's are in order of id.
    options: OnceLock<Options>,
    pub negative: OnceLock<Form>,
}

impl Node {
    fn of_simple(simple: Simple) -> Node {
        Node {
            stops: simple.stops(),
            depth: 0,
            fingerprint: FxBuildHasher.hash_one(simple),
            ups: simple.ups as i32,
            star: simple.star,
            options: OnceLock::new(),
            negative: OnceLock::new(),
        }
    }

    #[inline]
    pub fn simple(&self) -> Option<Simple> {
        (self.depth == 0).then(|| Simple {
            number: self.stops.of(Player::Left),
            ups: self.ups.into(),
            star: self.star,
        })
    }
}

/// A store of canonical forms, with their arithmetic. Any number of threads may use it at once.
///
/// A call fails if the memory runs out, if the job is stopped, or if a result is past a stated
/// limit. Calls recurse as deeply as their values are nested, so run deep ones on a job's threads.
pub struct Forms {
    nodes: boxcar::Vec<Node>,
    simple_ids: Memo<Simple, Form>,
    /// By the hash of the options. Where two collide, the later takes the next number.
    other_ids: Memo<u64, Form>,
    pub(crate) sums: Memo<[Form; 2], Form>,
    /// Whether the first is at most the second.
    pub(crate) comparisons: Memo<[Form; 2], bool>,
    pub(crate) thermographs: Memo<Form, Arc<Thermograph>>,
    /// The texts of the short values that have been written.
    pub(crate) texts: Memo<Form, Box<str>>,
    pub(crate) budget: Budget,
    /// Comparisons and texts can be found again, so they have a budget apart and cannot crowd out
    /// the rest.
    pub(crate) cache_budget: Budget,
    progress: Arc<Progress>,
}

#[cold]
pub(crate) fn too_deep() -> Error {
    Error::Refused(format!(
        "a value may be nested at most {} deep",
        grouped(MAX_DEPTH)
    ))
}

impl Forms {
    /// A store of at most so many bytes, which nothing stops.
    pub fn new(bytes: u64) -> Forms {
        Forms::within(bytes, None)
    }

    /// A store that keeps to a job's memory, and stops with it.
    pub fn for_job(job: &Job) -> Forms {
        Forms::within(job.usable_memory(), Some(job))
    }

    /// A quarter of the bytes is left for the allocator, which keeps what growing maps give back.
    fn within(bytes: u64, job: Option<&Job>) -> Forms {
        Forms {
            nodes: boxcar::vec![Node::of_simple(Simple::default())],
            simple_ids: Memo::default(),
            other_ids: Memo::default(),
            sums: Memo::default(),
            comparisons: Memo::default(),
            thermographs: Memo::default(),
            texts: Memo::default(),
            budget: Budget::new(bytes / 8 * 5, job),
            cache_budget: Budget::new(bytes / 8, None),
            progress: job.map_or_else(Arc::default, |job| Arc::clone(job.progress())),
        }
    }

    /// A number.
    pub fn number(&self, number: Dyadic) -> Result<Form> {
        self.simple(Simple::number(number))
    }

    /// The value of a heap of so many tokens in Nim.
    pub fn nimber(&self, star: u64) -> Result<Form> {
        self.simple(Simple::nimber(star))
    }

    /// The number that a value is, if it is one.
    pub fn as_number(&self, form: Form) -> Option<Dyadic> {
        let simple = self.node(form).simple()?;
        simple.is_number().then_some(simple.number)
    }

    /// The Grundy value of a value that is a nimber.
    pub fn as_nimber(&self, form: Form) -> Option<u64> {
        let simple = self.node(form).simple()?;
        (simple == Simple::nimber(simple.star)).then_some(simple.star)
    }

    /// The number that play reaches if this player starts, and both move until the game is a
    /// number.
    pub fn stop(&self, form: Form, player: Player) -> Dyadic {
        self.node(form).stops.of(player)
    }

    /// A player's options in the canonical form, in no particular order.
    #[inline]
    pub fn options(&self, form: Form, player: Player) -> Result<&[Form]> {
        let node = self.node(form);
        match node.options.get() {
            Some(options) => Ok(options.of(player)),
            None => Ok(self.list_options(node)?.of(player)),
        }
    }

    #[cold]
    fn list_options<'a>(&self, node: &'a Node) -> Result<&'a Options> {
        let simple = node.simple().expect("any other form has its options");
        let list = |player| -> Result<Vec<Form>> {
            let options = simple.options(player)?;
            options.into_iter().map(|it| self.simple(it)).collect()
        };
        let options = Options::new(&list(Player::Left)?, &list(Player::Right)?, &self.budget)?;
        Ok(node.options.get_or_init(|| options))
    }

    #[inline]
    pub(crate) fn node(&self, form: Form) -> &Node {
        &self.nodes[form.0 as usize]
    }

    #[inline]
    pub(crate) fn check_stopped(&self) -> Result<()> {
        self.progress.check()
    }

    pub(crate) fn stops_of_options(&self, left: &[Form], right: &[Form]) -> Stops {
        let stops = |&option: &Form| self.node(option).stops;
        Stops::of_options(left.iter().map(stops), right.iter().map(stops))
    }

    pub(crate) fn simple(&self, simple: Simple) -> Result<Form> {
        if simple == Simple::default() {
            return Ok(Form::ZERO);
        }
        let make = || self.push(Node::of_simple(simple));
        self.simple_ids
            .get_or_make(simple.checked()?, &self.budget, make)
    }

    /// The form with these options, which must be canonical and not those of a simple value.
    pub(crate) fn intern(&self, left: &mut [Form], right: &mut [Form]) -> Result<Form> {
        left.sort_unstable();
        right.sort_unstable();
        let mut hash = FxBuildHasher.hash_one([&*left, &*right]);
        loop {
            let make = || self.push(self.new_node(left, right)?);
            let form = self.other_ids.get_or_make(hash, &self.budget, make)?;
            if self.options(form, Player::Left)? == left
                && self.options(form, Player::Right)? == right
            {
                return Ok(form);
            }
            hash = hash.wrapping_add(1);
        }
    }

    fn new_node(&self, left: &[Form], right: &[Form]) -> Result<Node> {
        let depths = left.iter().chain(right).map(|&it| self.node(it).depth);
        let depth = 1 + depths.max().unwrap_or(0);
        if depth as usize > MAX_DEPTH {
            return Err(too_deep());
        }
        let fingerprint = |options: &[Form]| {
            let fingerprints = options.iter().map(|&it| self.node(it).fingerprint);
            fingerprints.fold(0, u64::wrapping_add)
        };
        Ok(Node {
            stops: self.stops_of_options(left, right),
            depth,
            fingerprint: FxBuildHasher.hash_one((fingerprint(left), fingerprint(right))),
            ups: 0,
            star: 0,
            options: Options::new(left, right, &self.budget)?.into(),
            negative: OnceLock::new(),
        })
    }

    fn push(&self, node: Node) -> Result<Form> {
        // The list keeps a flag beside each node.
        self.budget.take(size_of::<(Node, bool)>())?;
        match u32::try_from(self.nodes.push(node)) {
            Ok(id) if id < u32::MAX => Ok(Form(id)),
            _ => Err(Error::Refused(
                "at most 2^32 different values can be held at once".into(),
            )),
        }
    }
}

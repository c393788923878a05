//! The first trick of the misère game, found by trying every lead and every reply.
//!
//! The leader wants few tricks, and the follower wants the leader to take many.

use foregone_diagram::{Halt, Key, Manager, NodeId, Operation, Triage};

use super::{
    edge::{
        ANY_DUCK, ANY_LEAD, Combine, Edge, FOLLOWER, LEADER, Wanted, edges_are_answers, key, make,
    },
    lead::{Outcomes, branches},
};

/// The leader's tricks in the deals of `cards` a hand.
pub fn first_trick(manager: &Manager<3>, outcomes: Outcomes, cards: u8) -> Result<Edge, Halt> {
    let request = Request {
        outcomes,
        pair: Edge::NONE.node(),
        covered: Edge::NONE,
        left: [cards; 2],
    };
    let requests = with_pairs(manager, vec![request])?;
    manager.apply_one(&AnyLead, requests[0])
}

/// The state after some cards of a deal have been read.
#[derive(Clone, Copy)]
struct Request {
    outcomes: Outcomes,
    /// A node that stands for `outcomes`, less their shared offset. Three ids would not fit in a
    /// key.
    pair: NodeId,
    /// The best for the follower by covering with a card already read.
    covered: Edge,
    /// The cards still to come, by branch.
    left: [u8; 2],
}

impl Request {
    /// The words of the node that stands for `outcomes`.
    fn pair_words(&self) -> [u64; 3] {
        let [won, lost] = self.outcomes;
        let offset = lost.plus(-won.offset()).offset();
        [won.node().get(), lost.node().get(), (offset as u8).into()]
    }

    /// The requests after a card of each player's. `cover` is the best cover once the follower has
    /// one more card. Their `pair` is not set yet.
    fn children(&self, manager: &Manager<3>, cover: Edge) -> [Request; 2] {
        let outcomes = branches(manager, self.outcomes);
        let [follower, leader] = self.left;
        [
            Request {
                outcomes: outcomes[FOLLOWER],
                pair: Edge::NONE.node(),
                covered: cover,
                left: [follower.saturating_sub(1), leader],
            },
            Request {
                outcomes: outcomes[LEADER],
                pair: Edge::NONE.node(),
                covered: self.covered.branches(manager)[LEADER],
                left: [follower, leader - 1],
            },
        ]
    }
}

/// Sets the `pair` of each request.
fn with_pairs(manager: &Manager<3>, mut requests: Vec<Request>) -> Result<Vec<Request>, Halt> {
    let pairs: Vec<_> = requests.iter().map(Request::pair_words).collect();
    manager.make(&pairs, |place, id| requests[place].pair = id)?;
    Ok(requests)
}

/// The best lead among the cards still to come.
struct AnyLead;

impl Operation<3> for AnyLead {
    type Request = Request;
    const WIDE: bool = true;
    const GRAIN: usize = 2;
    edges_are_answers!();

    fn triage(&self, request: Request) -> Triage<Edge, Request, i8> {
        let Request {
            outcomes: [won, lost],
            covered,
            left,
            ..
        } = request;
        if left[LEADER] == 0 || (won.is_none() && covered.is_none()) {
            return Triage::Known(Edge::NONE);
        }
        let shift = if won.is_none() {
            covered.offset()
        } else {
            won.offset()
        };
        Triage::Ask(
            Request {
                outcomes: [won.plus(-shift), lost.plus(-shift)],
                covered: covered.plus(-shift),
                ..request
            },
            shift,
        )
    }

    fn key(&self, request: Request) -> Key {
        key(ANY_LEAD, request.pair, request.covered)
    }

    fn prefetch(&self, manager: &Manager<3>, request: Request) {
        let [won, lost] = request.outcomes;
        for f in [won, lost, request.covered] {
            manager.prefetch(f.node());
        }
    }

    fn expand(
        &self,
        manager: &Manager<3>,
        requests: &[Request],
        answers: &mut [Edge],
    ) -> Result<(), Halt> {
        let covers: Vec<_> = requests
            .iter()
            .map(|request| {
                [
                    request.covered.branches(manager)[FOLLOWER],
                    request.outcomes[1],
                ]
            })
            .collect();
        let covers = manager.apply_all(&Combine::<true>, &covers)?;
        let children = requests
            .iter()
            .zip(&covers)
            .flat_map(|(request, &cover)| request.children(manager, cover))
            .collect();
        let later = manager.apply_all(self, &with_pairs(manager, children)?)?;
        let later = later.as_chunks::<2>().0;

        // If this card is the leader's, it may be led. The follower then covers or ducks.
        let won: Vec<_> = requests.iter().map(|request| request.outcomes[0]).collect();
        let ducked = manager.apply_all(&AnyDuck, &won)?;
        let replies: Vec<_> = requests
            .iter()
            .zip(ducked)
            .map(|(request, ducked)| [request.covered, ducked])
            .collect();
        let here = manager.apply_all(&Combine::<true>, &replies)?;
        let leads: Vec<_> = later
            .iter()
            .zip(here)
            .map(|(later, here)| [later[LEADER], here])
            .collect();
        let best = manager.apply_all(&Combine::<false>, &leads)?;
        let wanted = requests.iter().enumerate().map(|(place, request)| {
            let branches @ [follower, leader] = [later[place][FOLLOWER], best[place]];
            Wanted {
                place,
                branches,
                is_total: (request.left[FOLLOWER] == 0 || follower.is_total()) && leader.is_total(),
            }
        });
        make(manager, wanted, answers)
    }
}

/// The most that the follower can make of a total function by giving up any one of the cards
/// still to come.
struct AnyDuck;

impl Operation<3> for AnyDuck {
    type Request = Edge;
    const WIDE: bool = true;
    const GRAIN: usize = 8;
    edges_are_answers!();

    fn triage(&self, f: Edge) -> Triage<Edge, Edge, i8> {
        if f.is_none() {
            Triage::Known(f)
        } else {
            Triage::Ask(f.plus(-f.offset()), f.offset())
        }
    }

    fn key(&self, f: Edge) -> Key {
        key(ANY_DUCK, Edge::NONE.node(), f)
    }

    fn prefetch(&self, manager: &Manager<3>, f: Edge) {
        manager.prefetch(f.node());
    }

    fn expand(
        &self,
        manager: &Manager<3>,
        requests: &[Edge],
        answers: &mut [Edge],
    ) -> Result<(), Halt> {
        let children: Vec<_> = requests.iter().flat_map(|f| f.branches(manager)).collect();
        let later = manager.apply_all(self, &children)?;
        let later = later.as_chunks::<2>().0;
        let choices: Vec<_> = requests
            .iter()
            .zip(later)
            .map(|(&f, later)| [f, later[FOLLOWER]])
            .collect();
        let best = manager.apply_all(&Combine::<true>, &choices)?;
        let wanted = (0..requests.len()).map(|place| Wanted {
            place,
            branches: [best[place], later[place][LEADER]],
            is_total: true,
        });
        make(manager, wanted, answers)
    }
}

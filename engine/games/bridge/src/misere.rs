//! The first trick of the misère game, with every lead and every reply, resting on no theorem.
//!
//! The leader wants few tricks, and the follower wants the leader to take many.

use foregone_core::methods::diagram::{Halt, Manager, NodeId, Operation, Triage};

use super::{
    edge::{ANY_DUCK, ANY_LEAD, Combine, Edge, FOLLOWER, LEADER, edges_are_answers, key, make},
    lead::{Outcomes, branches},
};

/// The leader's tricks in the deals of `cards` a hand.
pub fn first_trick(manager: &Manager<3>, outcomes: Outcomes, cards: u8) -> Result<Edge, Halt> {
    manager.apply_one(
        &AnyLead,
        with_pairs(
            manager,
            vec![Request {
                outcomes,
                pair: Edge::NONE.node,
                covered: Edge::NONE,
                left: [cards; 2],
            }],
        )?[0],
    )
}

/// What the cards already read have left.
#[derive(Clone, Copy)]
struct Request {
    outcomes: Outcomes,
    /// A node that stands for `outcomes`, less their shared offset. Three ids would not fit in a key.
    pair: NodeId,
    /// The best for the follower by covering with a card already read.
    covered: Edge,
    left: [u8; 2],
}

fn with_pairs(manager: &Manager<3>, mut requests: Vec<Request>) -> Result<Vec<Request>, Halt> {
    let pair = |&Request {
                    outcomes: [won, lost],
                    ..
                }: &Request| {
        [
            won.node.get(),
            lost.node.get(),
            lost.plus(-won.offset()).offset() as u32,
        ]
    };
    manager.make(
        &requests.iter().map(pair).collect::<Vec<_>>(),
        |place, id| requests[place].pair = id,
    )?;
    Ok(requests)
}

/// The best lead among the cards still to come.
struct AnyLead;

impl Operation<3> for AnyLead {
    type Request = Request;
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

    fn key(&self, request: Request, bits: u32) -> u128 {
        key(ANY_LEAD, request.pair, request.covered, bits)
    }

    fn unpack(&self, request: Request, packed: u64, _: u32) -> Edge {
        Edge::unpack(packed, request.left)
    }

    fn prefetch(
        &self,
        manager: &Manager<3>,
        Request {
            outcomes: [won, lost],
            covered,
            ..
        }: Request,
    ) {
        [won, lost, covered]
            .into_iter()
            .for_each(|f| manager.prefetch(f.node));
    }

    fn expand(
        &self,
        manager: &Manager<3>,
        requests: &[Request],
        answers: &mut [Edge],
    ) -> Result<(), Halt> {
        let covers = requests.iter().map(|request| {
            [
                request.covered.branches(manager)[FOLLOWER],
                request.outcomes[1],
            ]
        });
        let covers = manager.apply_all(&Combine::<true>, &covers.collect::<Vec<_>>())?;
        let children = |(request, &cover): (&Request, &Edge)| {
            let (outcomes, [follower, leader]) =
                (branches(manager, request.outcomes), request.left);
            [
                Request {
                    outcomes: outcomes[FOLLOWER],
                    pair: Edge::NONE.node,
                    covered: cover,
                    left: [follower.saturating_sub(1), leader],
                },
                Request {
                    outcomes: outcomes[LEADER],
                    pair: Edge::NONE.node,
                    covered: request.covered.branches(manager)[LEADER],
                    left: [follower, leader - 1],
                },
            ]
        };
        let later = manager.apply_all(
            self,
            &with_pairs(
                manager,
                requests.iter().zip(&covers).flat_map(children).collect(),
            )?,
        )?;
        let later = later.as_chunks::<2>().0;

        let ducked = manager.apply_all(
            &AnyDuck,
            &requests
                .iter()
                .map(|request| request.outcomes[0])
                .collect::<Vec<_>>(),
        )?;
        let replies = requests
            .iter()
            .zip(ducked)
            .map(|(request, ducked)| [request.covered, ducked]);
        let here = manager.apply_all(&Combine::<true>, &replies.collect::<Vec<_>>())?;
        let best = manager.apply_all(
            &Combine::<false>,
            &later
                .iter()
                .zip(here)
                .map(|(later, here)| [later[LEADER], here])
                .collect::<Vec<_>>(),
        )?;
        make(
            manager,
            (0..requests.len()).map(|place| {
                (
                    place,
                    [later[place][FOLLOWER], best[place]],
                    requests[place].left,
                )
            }),
            answers,
        )
    }
}

/// The most that the follower can make of a function by giving up any one of the cards still to come.
struct AnyDuck;

impl Operation<3> for AnyDuck {
    type Request = Edge;
    const GRAIN: usize = 8;
    edges_are_answers!();

    fn triage(&self, f: Edge) -> Triage<Edge, Edge, i8> {
        if f.is_none() {
            Triage::Known(f)
        } else {
            Triage::Ask(f.plus(-f.offset()), f.offset())
        }
    }

    fn key(&self, f: Edge, bits: u32) -> u128 {
        key(ANY_DUCK, Edge::NONE.node, f, bits)
    }

    fn unpack(&self, f: Edge, packed: u64, _: u32) -> Edge {
        Edge::unpack(packed, f.left_with_a_duck())
    }

    fn prefetch(&self, manager: &Manager<3>, f: Edge) {
        manager.prefetch(f.node);
    }

    fn expand(
        &self,
        manager: &Manager<3>,
        requests: &[Edge],
        answers: &mut [Edge],
    ) -> Result<(), Halt> {
        let later = manager.apply_all(
            self,
            &requests
                .iter()
                .flat_map(|f| f.branches(manager))
                .collect::<Vec<_>>(),
        )?;
        let later = later.as_chunks::<2>().0;
        let best = manager.apply_all(
            &Combine::<true>,
            &requests
                .iter()
                .zip(later)
                .map(|(&f, later)| [f, later[FOLLOWER]])
                .collect::<Vec<_>>(),
        )?;
        make(
            manager,
            (0..requests.len()).map(|place| {
                (
                    place,
                    [best[place], later[place][LEADER]],
                    requests[place].left_with_a_duck(),
                )
            }),
            answers,
        )
    }
}

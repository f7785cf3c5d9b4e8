//! "Customers who never bought toys" tests all of a customer's rows at once. A filter of rows would count those who
//! bought anything else, so such a question is recognised, to be declined.

use vouch_query::names;

use super::conditions::{Joiner, listed, test};
use super::parses::{At, Input};
use crate::lexicon::thesaurus::SALES;
use crate::question::{Field, Kind};
use crate::scope::{Name, Sense};
use crate::vocabulary::*;

impl Input<'_> {
    /// The things of which the question asks what all their rows have, or lack.
    pub fn tested_as_sets(&self) -> Option<&Field> {
        let is_closest = |name: &&Name| self.names.iter().all(|it| it.words != name.words || it.cost >= name.cost);
        self.names.iter().filter(is_closest).find_map(|name| {
            let (Sense::Field(field), end) = (&name.sense, self.at(name.words.end)) else { return None };
            let has_rows = matches!(field.kind, Kind::Thing | Kind::Category)
                && !(field.tells_rows_apart() || field.is_number() || field.is_flag());
            (has_rows && end.follows_plural() && tests_all_rows(end, field)).then_some(field)
        })
    }
}

fn tests_all_rows(at: At<'_>, owner: &Field) -> bool {
    let start = at.maybe("who|that|which");
    let verb =
        |at| At::expect(at, HAVE).or(at.expect(LINKING)).or(at.expect(WITH)).or(at.expect(BE)).or(at.expect(LIGHT));
    let never = start.clone().maybe(HAVE).maybe(BE).expect("never");
    let lacking = start.clone().next(|at| at.expect("do not|did not|have not|without").or(verb(at).expect("no")));
    // The lines of one order mostly share what is said of it.
    let lacking = lacking.when(|(), _| !SALES.has_any(&names::words(&owner.name)));
    let only = start.clone().expect(ONLY).next(verb).or(start
        .clone()
        .next(verb)
        .expect(ONLY)
        .maybe(PLACE)
        .next(test)
        .map(|_| ()));
    let both = at.has_ahead("both") && at.has_behind("which|many");
    let several = start
        .next(|at| verb(at).when(|(), _| !at.sees("are|were")))
        .next(listed)
        .when(|listed, _| listed.joiner == Joiner::And)
        .map(|_| ());
    both || never.or(lacking).or(only).or(several).is_some()
}

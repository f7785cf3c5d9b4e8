//! Calls of functions, aggregates and windows.

use sqlparser::ast::{
    DuplicateTreatment, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArgOperator, FunctionArgumentClause,
    FunctionArgumentList, FunctionArguments, Ident, ListAggOnOverflow, OrderByExpr, Value, WindowFrameBound,
    WindowSpec, WindowType,
};

use super::conditions::as_test;
use super::expr::choose;
use super::flow::{Flow, add_new};
use super::functions::{self, Aggregate, Kind};
use super::grain::{Fact, Slot, Tally};
use super::query::Checker;
use super::scope::{name_of, same_name};
use super::select::sort_key;
use super::typed::Typed;
use super::{Checked, Match, masked, refuse};
use crate::{Dialect, Mask, Type};

#[derive(Default)]
struct Arguments<'a> {
    values: Vec<Flow<'a>>,
    /// What ORDER BY and FILTER read.
    steering: Flow<'a>,
    distinct: bool,
}

impl<'a> Checker<'a> {
    pub fn call(&mut self, call: &mut Function) -> Checked<Flow<'a>> {
        let name = call.name.to_string().to_lowercase();
        let kind = functions::kind(&name, self.dialect())?;
        if name == "unnest" && self.dialect() == Dialect::DuckDb && self.catalog_has_masks() {
            keep_to_one_column(&mut call.args)?;
        }
        let arguments = self.arguments(call, &name)?;
        let window = match &mut call.over {
            Some(WindowType::WindowSpec(window)) => Some(self.window(window)?),
            Some(WindowType::NamedWindow(window)) => Some(self.named_window(window)?),
            None => None,
        };
        let (partition, frame) = window.unzip();
        let mut flow = match kind {
            Kind::Aggregate(aggregate) => self.aggregate(&name, aggregate, &arguments, partition)?,
            _ => self.scalar_call(&name, kind, &arguments.values)?,
        };
        flow.depend_on(&arguments.steering);
        add_new(&mut flow.filters, &arguments.steering.filters);
        if let Some(frame) = frame {
            flow.depend_on(&frame);
            flow.local.spans_rows = true;
        }
        Ok(flow)
    }

    fn arguments(&mut self, call: &mut Function, name: &str) -> Checked<Arguments<'a>> {
        let Function {
            args,
            within_group,
            filter,
            uses_odbc_syntax: false,
            parameters: FunctionArguments::None,
            name: _,
            null_treatment: _,
            over: _,
        } = call
        else {
            refuse!("{name} is called in the form of another SQL dialect. Write {name}(a, b).");
        };
        let mut arguments = Arguments::default();
        match args {
            FunctionArguments::None => {}
            FunctionArguments::Subquery(query) => arguments.values.push(self.scalar(query)?),
            FunctionArguments::List(FunctionArgumentList { duplicate_treatment, args, clauses }) => {
                arguments.distinct = *duplicate_treatment == Some(DuplicateTreatment::Distinct);
                for argument in args {
                    arguments.values.extend(self.argument(argument, name)?);
                }
                for clause in clauses {
                    match clause {
                        FunctionArgumentClause::OrderBy(keys) => self.sort_keys(keys, &mut arguments.steering)?,
                        FunctionArgumentClause::IgnoreOrRespectNulls(_)
                        | FunctionArgumentClause::JsonNullClause(_)
                        | FunctionArgumentClause::OnOverflow(ListAggOnOverflow::Error) => {}
                        other => refuse!("{other} is not allowed inside {name}(). Leave it out."),
                    }
                }
            }
        }
        // `percentile_cont(0.5) WITHIN GROUP (ORDER BY x)` is an aggregate of x.
        for key in within_group {
            let key = self.expr(sort_key(key)?)?;
            arguments.values.insert(0, key);
        }
        if let Some(filter) = filter {
            arguments.steering.narrow_to(&self.test(filter)?);
        }
        Ok(arguments)
    }

    fn argument(&mut self, argument: &mut FunctionArg, function: &str) -> Checked<Option<Flow<'a>>> {
        use FunctionArgOperator::{Assignment, RightArrow};
        match argument {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(value)) => self.expr(value).map(Some),
            FunctionArg::Unnamed(FunctionArgExpr::Wildcard | FunctionArgExpr::QualifiedWildcard(_))
                if function == "count" =>
            {
                Ok(None)
            }
            FunctionArg::Named { arg: FunctionArgExpr::Expr(value), operator: Assignment | RightArrow, name: _ }
            | FunctionArg::ExprNamed {
                name: Expr::Identifier(_),
                arg: FunctionArgExpr::Expr(value),
                operator: Assignment | RightArrow,
            } => self.unmasked(value, "a named argument").map(Some),
            other => refuse!("{other} is not allowed inside {function}(). Name the columns."),
        }
    }

    fn sort_keys(&mut self, keys: &mut [OrderByExpr], steering: &mut Flow<'a>) -> Checked<()> {
        keys.iter_mut().try_for_each(|key| self.expr(sort_key(key)?).map(|key| steering.depend_on(&key)))
    }

    /// The fields that a window is partitioned by, and all that it reads.
    pub fn window(&mut self, window: &mut WindowSpec) -> Checked<(Vec<Slot>, Flow<'a>)> {
        let WindowSpec { window_name, partition_by, order_by, window_frame } = window;
        let (mut partition, mut flow) =
            window_name.as_ref().map_or(Ok(Default::default()), |name| self.named_window(name))?;
        for key in partition_by {
            let key = self.expr(key)?;
            partition.extend(key.local.slot);
            flow.depend_on(&key);
        }
        self.sort_keys(order_by, &mut flow)?;
        for bound in window_frame.iter_mut().flat_map(|frame| [Some(&mut frame.start_bound), frame.end_bound.as_mut()])
        {
            if let Some(WindowFrameBound::Preceding(Some(size)) | WindowFrameBound::Following(Some(size))) = bound {
                self.unmasked(size, "a window's frame")?;
            }
        }
        Ok((partition, flow))
    }

    pub fn named_window(&mut self, name: &Ident) -> Checked<(Vec<Slot>, Flow<'a>)> {
        let (dialect, name) = (self.dialect(), name_of(name, self.dialect()));
        match self.scope().windows.iter().find(|(known, ..)| same_name(known, &name, dialect)) {
            Some((_, partition, flow)) => Ok((partition.clone(), flow.clone())),
            None => refuse!("there is no window named {name}. Define it with WINDOW {name} AS (...)."),
        }
    }

    fn aggregate(
        &mut self,
        name: &str,
        aggregate: Aggregate,
        arguments: &Arguments<'a>,
        partition: Option<Vec<Slot>>,
    ) -> Checked<Flow<'a>> {
        let values = &arguments.values[..];
        let has_data = self.scope().has_data;
        let mut flow = match (aggregate, values) {
            (Aggregate::Count, _) => Flow { typed: Typed::measured_if(has_data), ..Flow::computed_from(values) },
            // A further argument may ask for a list of the top values, which could not be hidden one by one.
            (Aggregate::Pick, [value]) => value.clone(),
            (Aggregate::PickBy, [value, _]) => value.clone(),
            (Aggregate::Quantile, [value, ..]) if value.mask.is_none() => Flow { ty: None, ..value.clone() },
            (Aggregate::Sum | Aggregate::Mean, [value]) if value.mask.is_none() => {
                Flow { computed: true, ..value.clone() }
            }
            _ => computed(name, values)?,
        };
        values.iter().for_each(|value| flow.depend_on(value));
        flow.detach();
        match aggregate {
            Aggregate::Sum if has_data => flow.typed.measure(),
            Aggregate::Mean | Aggregate::Other if has_data => flow.typed.blend(),
            _ => {}
        }
        flow.ty = match aggregate {
            Aggregate::Count => Some(Type::Integer),
            Aggregate::Mean | Aggregate::Other => None,
            _ => flow.ty,
        };
        if let [value] = values {
            // `avg(device = 'mobile')` and `count_if(device = 'mobile')` are about that value.
            add_new(&mut flow.filters, &Fact::filters(&value.local.facts));
        }
        self.scope().aggregates |= partition.is_none();
        let weighs = std::mem::take(&mut flow.local.weighs);
        let deduplicated = arguments.distinct || flow.ranked || arguments.steering.ranked;
        if matches!(aggregate, Aggregate::Sum | Aggregate::Mean | Aggregate::Quantile) && !deduplicated {
            flow.local.tallies.push(Tally { is_mean: aggregate != Aggregate::Sum, weighs, partition });
        }
        flow.local.spans_rows = true;
        Ok(Flow { aggregated: true, ranked: false, ..flow })
    }

    fn scalar_call(&mut self, name: &str, kind: Kind, values: &[Flow<'a>]) -> Checked<Flow<'a>> {
        let mut flow = match (kind, values) {
            (Kind::Tidy, [value]) => return Ok(Flow { tidied: true, ..value.clone() }),
            (Kind::Find, [text, sought]) => return self.find(name, text, sought),
            (Kind::Matches, [text, pattern]) => self.search(text, pattern, false)?,
            (Kind::Matches, [text, pattern, flags]) if flags.mask.is_none() => self.search(text, pattern, false)?,
            (Kind::Length, [text]) if text.mask != Some(Mask::Secret) => Flow::computed_from([text]),
            (Kind::Field, [whole, key]) if whole.mask.is_some() => masked::part_of(whole.clone(), key.text())?,
            (Kind::Either, _) => masked::either(values)?,
            (Kind::If, [test, results @ ..]) if !results.is_empty() => choose(&[as_test(test.clone())?], results)?,
            (Kind::NullIf, [value, other]) => {
                masked::allow_comparison(value, other)?;
                self.look_up(value, other, Match::Loose);
                let mut flow = value.clone();
                flow.depend_on(other);
                flow
            }
            (Kind::Round, [value, rest @ ..]) => {
                let mut flow = computed(name, values)?;
                if rest.iter().all(|digits| !digits.typed.measured) {
                    flow.typed = value.typed.clone();
                }
                flow
            }
            (Kind::Rank, _) => {
                let typed = Typed::measured_if(self.scope().has_data);
                Flow { typed, ranked: name != "ntile", aggregated: true, ..computed(name, values)? }
            }
            (Kind::Shift, [value, rest @ ..]) => {
                computed(name, &rest[..rest.len().min(1)])?;
                masked::either([value].into_iter().chain(rest.get(1)))?
            }
            _ => computed(name, values)?,
        };
        flow.detach();
        Ok(flow)
    }

    /// Whether or where `sought` occurs in `text`.
    pub fn find(&mut self, name: &str, text: &Flow<'a>, sought: &Flow<'a>) -> Checked<Flow<'a>> {
        let is_ending = matches!(name, "ends_with" | "suffix");
        masked::allow_search(text, sought, sought.text().filter(|sought| is_ending || sought.starts_with('@')), name)?;
        self.look_up(text, sought, Match::Part);
        Ok(Flow { ty: None, ..Flow::test_of([text, sought]) })
    }
}

/// The result of a function that could give a masked argument away.
fn computed<'a>(name: &str, values: &[Flow<'a>]) -> Checked<Flow<'a>> {
    match values.iter().find(|value| value.mask.is_some()) {
        Some(masked) => Err(masked::refusal(masked, name)),
        None => Ok(Flow::computed_from(values)),
    }
}

/// DuckDB unnests a struct into several columns, which would move a masked column from where the gate has it. A slice
/// leaves a list as it is, and fails on a struct.
fn keep_to_one_column(arguments: &mut FunctionArguments) -> Checked<()> {
    if let FunctionArguments::List(list) = arguments
        && let [FunctionArg::Unnamed(FunctionArgExpr::Expr(list))] = &mut list.args[..]
    {
        let splits = matches!(list, Expr::Function(inner) if inner.name.to_string().contains("_split"));
        if !splits && !matches!(list, Expr::Array(_)) {
            let whole = std::mem::replace(list, Expr::value(Value::Null));
            *list = call("list_slice", vec![whole, number("1"), number("-1")]);
        }
        return Ok(());
    }
    refuse!("beside masked columns, unnest takes one list and no options.")
}

pub(super) fn number(digits: &str) -> Expr {
    Expr::value(Value::Number(digits.into(), false))
}

pub(super) fn call(name: &str, arguments: Vec<Expr>) -> Expr {
    let args = arguments.into_iter().map(|argument| FunctionArg::Unnamed(FunctionArgExpr::Expr(argument))).collect();
    Expr::Function(Function {
        name: Ident::new(name).into(),
        uses_odbc_syntax: false,
        parameters: FunctionArguments::None,
        args: FunctionArguments::List(FunctionArgumentList { duplicate_treatment: None, args, clauses: Vec::new() }),
        within_group: Vec::new(),
        filter: None,
        null_treatment: None,
        over: None,
    })
}

/// The `x` of `f(x, ...)`, `f(x, ...)[i]`, `trim(x)` or `substring(x ...)`.
pub(super) fn first_argument(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::Function(Function { args: FunctionArguments::List(list), .. }) => match list.args.first()? {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(first)) => Some(first),
            _ => None,
        },
        Expr::Substring { expr, .. } | Expr::Trim { expr, .. } => Some(expr),
        Expr::CompoundFieldAccess { root, .. } => first_argument(root),
        _ => None,
    }
}

/// A column, at most trimmed or in another case.
pub(super) fn is_plain_column(expr: &Expr) -> bool {
    match expr {
        Expr::Identifier(_) | Expr::CompoundIdentifier(_) => true,
        Expr::Trim { expr, trim_what: None, trim_characters: None, .. } => is_plain_column(expr),
        Expr::Function(Function { name, args: FunctionArguments::List(list), .. }) if list.args.len() == 1 => {
            functions::tidies(&name.to_string()) && first_argument(expr).is_some_and(is_plain_column)
        }
        _ => false,
    }
}

//! The FROM clause: tables, subqueries, generated rows and joins.

use itertools::Itertools;
use sqlparser::ast::{
    Expr, FunctionArg, FunctionArgExpr, Join, JoinConstraint, JoinOperator, ObjectName, TableAlias, TableFactor,
    TableSampleKind, TableWithJoins,
};

use super::conditions::Relates;
use super::flow::{Flow, Source};
use super::grain::{Fact, Slot};
use super::query::Checker;
use super::scope::{Clause, Field, Relation, name_of, names_of, quoted, same_name, suggest};
use super::typed::Typed;
use super::{Checked, functions, masked, refuse};
use crate::{Cardinality, Column, Dialect, Table};

/// The time to judge a sum grows with the square of the joins, and engines plan no more than this well.
const MOST_JOINED: usize = 200;

impl<'a> Checker<'a> {
    /// Adds the relations to the scope, and returns the columns that `*` would take from them.
    pub fn joined_tables(&mut self, tables: &mut TableWithJoins) -> Checked<Vec<Slot>> {
        let mut columns = self.table_factor(&mut tables.relation)?;
        for join in &mut tables.joins {
            columns = self.join(columns, join)?;
        }
        Ok(columns)
    }

    fn join(&mut self, mut left: Vec<Slot>, join: &mut Join) -> Checked<Vec<Slot>> {
        use JoinOperator::*;
        let (constraint, optional, filters_only) = match &mut join.join_operator {
            _ if join.global => refuse!("GLOBAL is from another SQL dialect. Leave it out."),
            Join(on) | Inner(on) | CrossJoin(on) => (on, [false, false], false),
            Left(on) | LeftOuter(on) => (on, [false, true], false),
            Right(on) | RightOuter(on) => (on, [true, false], false),
            FullOuter(on) => (on, [true, true], false),
            Semi(on) | LeftSemi(on) | Anti(on) | LeftAnti(on) => (on, [false, true], true),
            _ => refuse!("this kind of join is not allowed. Use JOIN, LEFT JOIN or a LATERAL subquery."),
        };
        let mut right = self.table_factor(&mut join.relation)?;
        let scope = self.scope();
        scope.only_left_joins &= optional == [false, true];
        for (side, _) in [&left, &right].into_iter().zip(optional).filter(|(_, optional)| *optional) {
            side.iter().for_each(|slot| scope.relations[slot.relation].is_optional = true);
        }
        let (known, joined) = (scope.facts.len(), right.iter().map(|slot| slot.relation).dedup().collect_vec());
        let earlier = scope.visible.len() - left.len() - right.len();
        match constraint {
            JoinConstraint::None => {}
            JoinConstraint::On(condition) => self.condition(Some(condition), Clause::Rows)?,
            JoinConstraint::Using(columns) => {
                let names = columns.iter().map(|column| Ok(names_of(column, self.dialect())?.concat()));
                self.merge(&names.collect::<Checked<Vec<_>>>()?, &mut left, &mut right)?;
            }
            JoinConstraint::Natural => {
                let (dialect, scope) = (self.dialect(), self.scope());
                let shared =
                    |name: &String| right.iter().any(|slot| same_name(&scope.field(*slot).name, name, dialect));
                let names = left.iter().map(|slot| scope.field(*slot).name.clone()).filter(shared).collect_vec();
                self.merge(&names, &mut left, &mut right)?;
            }
            JoinConstraint::UsingAlias(..) => refuse!("USING cannot have an alias. Leave it out."),
        }
        let scope = self.scope();
        if optional.contains(&true) {
            // An outer join keeps the rows that fail its condition.
            let facts = scope.facts.split_off(known);
            scope.facts.extend(facts.into_iter().filter(|fact| !matches!(fact, Fact::Narrows(_) | Fact::Present(_))));
        }
        if filters_only {
            for relation in joined {
                scope.facts.push(Fact::Picks(relation));
                scope.relations[relation].name = None;
            }
        } else {
            left.extend(right);
        }
        scope.visible.truncate(earlier);
        scope.visible.extend(&left);
        Ok(left)
    }

    /// USING keeps one column of each pair: in its place in DuckDB, and at the front elsewhere.
    fn merge(&mut self, names: &[String], left: &mut [Slot], right: &mut Vec<Slot>) -> Checked<()> {
        let dialect = self.dialect();
        for (merged, name) in names.iter().enumerate() {
            let scope = self.scope();
            let find = |side: &[Slot]| {
                side.iter().positions(|slot| same_name(&scope.field(*slot).name, name, dialect)).exactly_one().ok()
            };
            let (Some(kept), Some(dropped)) = (find(left), find(right)) else {
                refuse!("USING needs exactly one column named {name} on each side. Join with ON.");
            };
            let slots = [left[kept], right.remove(dropped)];
            let [a, b] = slots.map(|slot| scope.read(slot));
            let facts = self.compare(&a, Relates::Equal, &b)?.local.facts;
            self.notes.reads_masked |= a.mask.or(b.mask).is_some();
            let scope = self.scope();
            scope.facts.extend(facts);
            // The merged column may take its value from either side.
            let flow = &mut scope.relations[slots[0].relation].fields[slots[0].field].flow;
            (flow.mask, flow.computed) = (masked::stricter(a.mask, b.mask), a.computed || b.computed);
            if dialect != Dialect::DuckDb && merged <= kept {
                left[merged..=kept].rotate_right(1);
            }
        }
        Ok(())
    }

    fn table_factor(&mut self, factor: &mut TableFactor) -> Checked<Vec<Slot>> {
        if let TableFactor::NestedJoin { table_with_joins, alias: None } = factor {
            return self.nested(|checker| checker.joined_tables(table_with_joins));
        }
        let rows = self.relation(factor)?;
        self.count_fields(rows.fields.len())?;
        if self.scope().relations.len() == MOST_JOINED {
            refuse!("it joins more than {MOST_JOINED} tables at once. Split it into steps with WITH.");
        }
        Ok(self.scope().add(rows))
    }

    pub fn relation(&mut self, factor: &mut TableFactor) -> Checked<Relation<'a>> {
        match factor {
            TableFactor::Table {
                name,
                alias,
                args,
                with_ordinality,
                sample,
                version: None,
                json_path: None,
                inheritance: None,
                with_hints,
                partitions,
                index_directives,
            } if with_hints.is_empty() && partitions.is_empty() && index_directives.is_empty() => {
                self.sample(sample.as_mut())?;
                match args {
                    None => self.named_table(name, alias),
                    Some(args) if args.settings.is_none() => {
                        self.generated(&name.to_string(), plain(&mut args.args)?, *with_ordinality, alias.as_ref())
                    }
                    Some(_) => refuse!("SETTINGS is from another SQL dialect. Leave it out."),
                }
            }
            TableFactor::Function { name, args, with_ordinality, alias, lateral: _ } => {
                self.generated(&name.to_string(), plain(args)?, *with_ordinality, alias.as_ref())
            }
            TableFactor::UNNEST {
                array_exprs,
                with_ordinality,
                alias,
                with_offset: false,
                with_offset_alias: None,
            } => self.generated("unnest", array_exprs.iter_mut().collect(), *with_ordinality, alias.as_ref()),
            TableFactor::Derived { subquery, alias, sample, lateral: _ } => {
                self.sample(sample.as_mut())?;
                let mut rows = self.query(subquery)?;
                // PostgreSQL before 16 demands an alias, and DuckDB's own is this one.
                let name = match self.scope().relations.len() {
                    0 => "unnamed_subquery".into(),
                    earlier => format!("unnamed_subquery{}", earlier + 1),
                };
                self.name_subquery(&mut rows, alias.get_or_insert_with(|| alias_of(&name)))?;
                Ok(rows)
            }
            TableFactor::Pivot { .. } | TableFactor::Unpivot { .. } => self.nested(|checker| checker.reshaped(factor)),
            _ => refuse!("FROM can hold tables, subqueries, generate_series and unnest. Write this as a subquery."),
        }
    }

    fn sample(&mut self, sample: Option<&mut TableSampleKind>) -> Checked<()> {
        let Some(TableSampleKind::BeforeTableAlias(sample) | TableSampleKind::AfterTableAlias(sample)) = sample else {
            return Ok(());
        };
        if sample.bucket.is_some() || sample.offset.is_some() {
            refuse!("this form of sample is from another SQL dialect. Write TABLESAMPLE BERNOULLI (10).");
        }
        self.notes.warn("The result is of a random sample of the rows, and may differ when it is run again.".into());
        sample.quantity.iter_mut().try_for_each(|size| self.unmasked(&mut size.value, "TABLESAMPLE").map(drop))
    }

    fn named_table(&mut self, name: &mut ObjectName, alias: &mut Option<TableAlias>) -> Checked<Relation<'a>> {
        let dialect = self.dialect();
        let names = names_of(name, dialect)?;
        let own_name = names.last().cloned().unwrap_or_default();
        let step = self.ctes.iter().rev().find(|(step, _)| names.len() == 1 && same_name(step, &own_name, dialect));
        let mut rows = match (step, self.find_table(&names)) {
            (Some((_, Some(rows))), _) => {
                *name = quoted(&own_name).into();
                rows.clone()
            }
            (Some((_, None)), _) => refuse!(
                "{own_name} is read before WITH RECURSIVE has defined it. \
                 Put the steps in order, and give none a table's name."
            ),
            (None, Some(table)) => {
                // The engine is given the full path, so that it cannot find another table of the same name.
                let path = table.sql_path();
                if path.len() > 1 || names.len() == 1 {
                    *name = path.iter().map(|part| quoted(part)).collect_vec().into();
                }
                if path.last().is_some_and(|last| !same_name(last, &own_name, dialect)) {
                    alias.get_or_insert_with(|| alias_of(&own_name));
                }
                Relation { name: Some(own_name), ..self.table(table) }
            }
            (None, None) => {
                let steps = self.ctes.iter().map(|(step, _)| step.as_str());
                let known = self.catalog.tables.iter().map(|table| table.name.as_str()).chain(steps);
                let name = names.join(".");
                refuse!("there is no table named {name}.{}", suggest(&name, known, "tables"))
            }
        };
        alias.iter().try_for_each(|alias| self.rename(&mut rows, alias))?;
        Ok(rows)
    }

    /// A table by its name in the catalog, or else the only one whose path ends in these parts.
    pub fn find_table(&self, names: &[String]) -> Option<&'a Table> {
        let dialect = self.dialect();
        let names = match names {
            [schema, name @ ..] if dialect == Dialect::DuckDb && name.len() == 1 && schema == "main" => name,
            _ => names,
        };
        let (tables, joined) = (&self.catalog.tables, names.join("."));
        let ends_in_names = |table: &&Table| {
            let path = table.sql_path();
            path.len() >= names.len()
                && path.iter().rev().zip(names.iter().rev()).all(|(a, b)| same_name(a, b, dialect))
        };
        let is_named =
            |table: &&Table| same_name(&table.name, &joined, dialect) && (names.len() == 1 || ends_in_names(table));
        tables.iter().find(is_named).or_else(|| tables.iter().filter(ends_in_names).exactly_one().ok())
    }

    fn table(&mut self, table: &'a Table) -> Relation<'a> {
        if !self.notes.tables.iter().any(|known| std::ptr::eq(*known, table)) {
            self.notes.tables.push(table);
        }
        let mut keys: Vec<Vec<&String>> = table.keys.iter().map(|key| key.iter().collect()).collect();
        keys.extend(self.keys.iter().filter(|key| key.table == table.name).map(|key| key.columns.iter().collect()));
        for join in &self.catalog.joins {
            if join.parent == table.name {
                keys.push(join.on.iter().map(|(_, parent)| parent).collect());
            }
            if join.cardinality == Cardinality::OneToOne && join.child == table.name {
                keys.push(join.on.iter().map(|(child, _)| child).collect());
            }
        }
        let place = |name: &String| table.columns.iter().position(|column| column.name == *name);
        let field = |column: &'a Column| Field::new(&column.name, Flow::column(Source { table, column }));
        Relation {
            label: table.name.clone(),
            fields: table.columns.iter().map(field).collect(),
            keys: keys.into_iter().filter_map(|key| key.into_iter().map(place).collect()).unique().collect(),
            table: Some(table),
            has_data: true,
            is_raw: true,
            ..Relation::default()
        }
    }

    /// The rows of `generate_series`, `unnest` and the like.
    fn generated(
        &mut self,
        function: &str,
        arguments: Vec<&mut Expr>,
        with_ordinality: bool,
        alias: Option<&TableAlias>,
    ) -> Checked<Relation<'a>> {
        let (dialect, function) = (self.dialect(), function.to_lowercase());
        let Some(mut names) = functions::generated_columns(&function, dialect) else {
            refuse!("{function}() is not allowed in FROM. Read the tables by name, or use generate_series or unnest.");
        };
        let arguments: Vec<Flow> = arguments.into_iter().map(|expr| self.unmasked(expr, &function)).try_collect()?;
        let mut flow = Flow::computed_from(&arguments).exported();
        let unnests = function == "unnest";
        if !flow.typed.measured {
            flow.typed = Typed::series();
        }
        if unnests {
            // One column for each list, or on Trino for each field of its rows.
            let listed = alias.filter(|_| dialect == Dialect::Trino).map_or(0, |alias| alias.columns.len());
            names.resize(arguments.len().max(listed.saturating_sub(usize::from(with_ordinality))), names[0]);
        }
        let mut fields = names.iter().map(|name| Field::new(*name, flow.clone())).collect_vec();
        if let ([only], Some(alias)) = (&mut fields[..], alias) {
            only.name = name_of(&alias.name, dialect);
        }
        fields.extend(with_ordinality.then(|| Field::new("ordinality", flow.clone())));
        let exact = dialect == Dialect::DuckDb || (dialect == Dialect::Trino && alias.is_some());
        let mut rows = Relation {
            name: Some(function.clone()),
            first_field_alias: (dialect == Dialect::DuckDb && alias.is_some_and(|alias| alias.columns.is_empty()))
                .then(|| names[0].into()),
            label: function,
            keys: (0..fields.len()).map(|at| vec![at]).collect(),
            fields,
            has_data: flow.typed.measured,
            is_open: unnests && !exact,
            ..Relation::default()
        };
        alias.iter().try_for_each(|alias| self.rename(&mut rows, alias))?;
        Ok(rows)
    }
}

fn alias_of(name: &str) -> TableAlias {
    TableAlias { explicit: true, name: quoted(name), columns: Vec::new(), at: None }
}

fn plain(arguments: &mut [FunctionArg]) -> Checked<Vec<&mut Expr>> {
    let each = arguments.iter_mut().map(|argument| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Ok(expr),
        _ => refuse!("a function in FROM takes plain values only. Read the tables by name, or leave out the options."),
    });
    each.collect()
}

//! PIVOT and UNPIVOT, in the standard form that names its columns.

use sqlparser::ast::{Expr, ExprWithAlias, PivotValueSource, TableFactor};

use super::conditions::Relates;
use super::flow::{Flow, add_new};
use super::grain::{GroupKey, Slot};
use super::query::Checker;
use super::scope::{Field, Relation, name_of};
use super::{Checked, masked, refuse};
use crate::Type;

impl<'a> Checker<'a> {
    pub fn reshaped(&mut self, factor: &mut TableFactor) -> Checked<Relation<'a>> {
        let (mut rows, alias) = match factor {
            TableFactor::Pivot {
                table,
                aggregate_functions,
                value_column,
                value_source: PivotValueSource::List(values),
                default_on_null: None,
                alias,
            } if value_column.len() == 1 => (
                self.reshape(table, |checker| checker.pivot(aggregate_functions, &mut value_column[0], values))?,
                alias,
            ),
            TableFactor::Unpivot { table, value: Expr::Identifier(value), name, columns, alias, null_inclusion: _ } => {
                let names = [&*name, &*value].map(|ident| name_of(ident, self.dialect()));
                (self.reshape(table, |checker| checker.unpivot(names, columns))?, alias)
            }
            _ => refuse!("PIVOT and UNPIVOT need one column and a list of values: PIVOT (sum(x) FOR k IN ('a', 'b'))."),
        };
        alias.iter().try_for_each(|alias| self.rename(&mut rows, alias))?;
        Ok(rows)
    }

    /// `work` gives the fields that it consumes, and the new ones that follow the rest.
    fn reshape(
        &mut self,
        table: &mut TableFactor,
        work: impl FnOnce(&mut Self) -> Checked<(Vec<Slot>, Vec<Field<'a>>)>,
    ) -> Checked<Relation<'a>> {
        let input = self.relation(table)?;
        if input.has_masks() {
            refuse!(
                "{} has masked columns, so it cannot be pivoted. Select the other columns in a subquery.",
                input.label
            );
        }
        let (label, filters, has_data) = (input.label.clone(), input.filters.clone(), input.has_data);
        let ((consumed, mut added), scope) = self.scoped(|checker| {
            checker.scope().add(input);
            work(checker)
        })?;
        let kept: Vec<Slot> = scope.visible.iter().copied().filter(|slot| !consumed.contains(slot)).collect();
        let groups: Vec<GroupKey> = kept.iter().map(|slot| GroupKey::new(&scope.read(*slot), None)).collect();
        added.iter_mut().for_each(|field| scope.judge(&mut field.flow, &groups, &mut self.notes));
        let key = (0..kept.len() + usize::from(!scope.aggregates)).collect();
        let fields = kept.iter().map(|slot| scope.field(*slot).clone()).chain(added);
        let fields = fields.map(|field| Field { flow: field.flow.exported(), repeat: None, ..field }).collect();
        Ok(Relation { label, fields, keys: vec![key], filters, has_data, ..Relation::default() })
    }

    fn pivot(
        &mut self,
        aggregates: &mut [ExprWithAlias],
        column: &mut Expr,
        values: &mut [ExprWithAlias],
    ) -> Checked<(Vec<Slot>, Vec<Field<'a>>)> {
        let dialect = self.dialect();
        let column = self.unmasked(column, "PIVOT")?;
        let (mut consumed, mut measures, several) = (column.local.reads.clone(), Vec::new(), aggregates.len() > 1);
        for ExprWithAlias { expr, alias } in aggregates {
            let suffix =
                alias.as_ref().map(|alias| name_of(alias, dialect)).or_else(|| several.then(|| expr.to_string()));
            let flow = self.unmasked(expr, "PIVOT")?;
            add_new(&mut consumed, &flow.local.reads);
            measures.push((suffix.map(|suffix| format!("_{suffix}")).unwrap_or_default(), flow));
        }
        self.count_fields(values.len() * measures.len())?;
        let mut fields = Vec::new();
        for ExprWithAlias { expr, alias } in values {
            let value = self.unmasked(expr, "PIVOT")?;
            let Some(constant) = value.constant() else { refuse!("PIVOT needs constants after IN, not {expr}.") };
            let name = alias.as_ref().map_or_else(|| constant.to_string(), |alias| name_of(alias, dialect));
            let condition = self.compare(&column, Relates::Equal, &value)?;
            for (suffix, flow) in &measures {
                let mut field = Field { unnamed: true, ..Field::new(format!("{name}{suffix}"), flow.clone()) };
                field.flow.narrow_to(&condition);
                fields.push(field);
            }
        }
        Ok((consumed, fields))
    }

    fn unpivot(&mut self, names: [String; 2], columns: &mut [ExprWithAlias]) -> Checked<(Vec<Slot>, Vec<Field<'a>>)> {
        let columns = columns.iter_mut().map(|column| self.unmasked(&mut column.expr, "UNPIVOT"));
        let value = masked::either(&columns.collect::<Checked<Vec<_>>>()?)?;
        let ([name, value_name], label) = (names, Flow { ty: Some(Type::Text), ..Flow::default() });
        Ok((value.local.reads.clone(), vec![Field::new(name, label), Field::new(value_name, value)]))
    }
}

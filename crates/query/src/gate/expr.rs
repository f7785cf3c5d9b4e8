//! Expressions. A kind of node that is not listed here is refused.

use sqlparser::ast::{
    AccessExpr, BinaryOperator, CaseWhen, DataType, Expr, Query, Subscript, UnaryOperator, Value as Written,
    ValueWithSpan,
};

use super::conditions::{Relates, as_test, both, not, one_of};
use super::flow::{Flow, add_new};
use super::grain::Fact;
use super::query::Checker;
use super::scope::name_of;
use super::typed::{Arithmetic, Typed};
use super::{Checked, functions, masked, refuse};
use crate::{Dialect, Mask, Type, Value};

impl<'a> Checker<'a> {
    pub fn expr(&mut self, expr: &mut Expr) -> Checked<Flow<'a>> {
        self.nested(|checker| match expr {
            Expr::Nested(inner) => checker.expr(inner),
            Expr::BinaryOp { .. } => checker.chain(expr),
            Expr::Subquery(query) => checker.scalar(query),
            Expr::Case { operand, conditions, else_result, .. } => {
                checker.case(operand.as_deref_mut(), conditions, else_result.as_deref_mut())
            }
            _ => match checker.domain(expr)? {
                Some(domain) => Ok(domain),
                None => match expr {
                    Expr::Function(call) => checker.call(call),
                    _ => checker.value(expr),
                },
            },
        })
    }

    fn value(&mut self, expr: &mut Expr) -> Checked<Flow<'a>> {
        match expr {
            Expr::Identifier(ident) => {
                let mut idents = vec![ident.clone()];
                let flow = self.column(&mut idents)?;
                *ident = idents.remove(0);
                Ok(flow)
            }
            Expr::CompoundIdentifier(idents) => self.column(idents),
            Expr::CompoundFieldAccess { root, access_chain } => self.access(root, access_chain),
            Expr::Value(value) => self.literal(value, None),
            Expr::TypedString(typed) if !typed.uses_odbc_syntax => {
                self.literal(&typed.value, Some(functions::type_of(&typed.data_type)?))
            }
            Expr::Cast { expr, data_type, format: None, kind: _ } => self.cast(expr, data_type),
            Expr::UnaryOp { op, expr } => self.unary(*op, expr),
            Expr::Collate { expr, collation: _ } => self.expr(expr),
            Expr::Trim { expr, trim_what: None, trim_characters: None, trim_where: _ } => {
                Ok(Flow { tidied: true, ..self.expr(expr)? })
            }
            Expr::Position { expr, r#in } => {
                let (sought, text) = (self.expr(expr)?, self.expr(r#in)?);
                self.find("position", &text, &sought)
            }
            Expr::Tuple(items) => self.tuple(items),
            _ => self.predicate(expr),
        }
    }

    fn predicate(&mut self, expr: &mut Expr) -> Checked<Flow<'a>> {
        match expr {
            Expr::IsNull(inner) => Ok(Flow::test_of([&self.expr(inner)?])),
            Expr::IsNotNull(inner) => {
                let inner = self.expr(inner)?;
                let mut flow = Flow::test_of([&inner]);
                flow.local.facts.extend(inner.local.slot.map(Fact::Present));
                Ok(flow)
            }
            Expr::IsTrue(inner) | Expr::IsNotFalse(inner) => self.test(inner),
            Expr::IsFalse(inner) | Expr::IsNotTrue(inner) => self.test(inner).map(not),
            Expr::IsUnknown(inner) | Expr::IsNotUnknown(inner) => Ok(Flow::test_of([&self.test(inner)?])),
            Expr::IsDistinctFrom(a, b) => self.pair(a, Relates::Unequal, b),
            Expr::IsNotDistinctFrom(a, b) => self.pair(a, Relates::Equal, b),
            Expr::In { expr, target, negated, global: false } => self.is_in(expr, target, *negated),
            Expr::Between { expr, low, high, negated } => {
                self.between(expr, low, high).map(|flow| if *negated { not(flow) } else { flow })
            }
            Expr::Like { expr, pattern, escape_char, any, negated: _ }
            | Expr::ILike { expr, pattern, escape_char, any, negated: _ } => {
                let is_plain = escape_char.is_none() && !*any;
                self.like(expr, pattern, escape_char.as_deref_mut(), is_plain)
            }
            Expr::SimilarTo { expr, pattern, escape_char, negated: _ } => {
                self.like(expr, pattern, escape_char.as_deref_mut(), false)
            }
            Expr::AnyOp { left, compare_op, right, is_some: _ } | Expr::AllOp { left, compare_op, right } => {
                self.quantified(left, compare_op, right)
            }
            Expr::Exists { subquery, negated: _ } => {
                let measured = self.query(subquery)?.has_data;
                Ok(Flow { typed: Typed::measured_if(measured), ..Flow::test_of([]) })
            }
            _ => self.special_form(expr),
        }
    }

    /// Functions with a syntax of their own, and lists. None may take a masked value.
    fn special_form(&mut self, expr: &mut Expr) -> Checked<Flow<'a>> {
        let (operation, parts): (&str, Vec<&mut Expr>) = match expr {
            Expr::Extract { expr, .. } => ("extract", vec![expr]),
            Expr::Ceil { expr, .. } | Expr::Floor { expr, .. } => ("rounding", vec![expr]),
            Expr::IsJson { expr, .. } | Expr::IsNormalized { expr, .. } => ("this test", vec![expr]),
            Expr::Interval(interval) => ("INTERVAL", vec![&mut interval.value]),
            Expr::AtTimeZone { timestamp, time_zone } => ("AT TIME ZONE", vec![timestamp, time_zone]),
            Expr::Substring { expr, substring_from, substring_for, .. } => {
                let bounds = substring_from.iter_mut().chain(substring_for);
                ("substring", [expr].into_iter().chain(bounds).map(Box::as_mut).collect())
            }
            Expr::Trim { expr, trim_what, trim_characters, trim_where: _ } => {
                let characters = trim_what.as_deref_mut().into_iter().chain(trim_characters.iter_mut().flatten());
                ("trimming other characters than spaces", [expr.as_mut()].into_iter().chain(characters).collect())
            }
            Expr::Overlay { expr, overlay_what, overlay_from, overlay_for } => (
                "overlay",
                [expr, overlay_what, overlay_from].into_iter().chain(overlay_for).map(Box::as_mut).collect(),
            ),
            Expr::Array(array) => ("a list", array.elem.iter_mut().collect()),
            Expr::Dictionary(fields) => ("a struct", fields.iter_mut().map(|field| field.value.as_mut()).collect()),
            Expr::Map(map) => ("a map", map.entries.iter_mut().flat_map(|it| [&mut *it.key, &mut *it.value]).collect()),
            Expr::Lambda(lambda) => {
                let dialect = self.dialect();
                let outer = self.scope().parameters.len();
                self.scope().parameters.extend(lambda.params.iter().map(|param| name_of(&param.name, dialect)));
                let body = self.unmasked(&mut lambda.body, "a lambda")?;
                self.scope().parameters.truncate(outer);
                return Ok(Flow::computed_from([&body]));
            }
            other => refuse!("{} is not allowed. Write it with standard operators and functions.", excerpt(other)),
        };
        let parts = parts.into_iter().map(|part| self.unmasked(part, operation)).collect::<Checked<Vec<_>>>()?;
        Ok(Flow::computed_from(&parts))
    }

    fn literal(&mut self, written: &ValueWithSpan, ty: Option<Type>) -> Checked<Flow<'a>> {
        let value = match &written.value {
            Written::Null => Value::Null,
            Written::Boolean(flag) => Value::Bool(*flag),
            Written::SingleQuotedString(text) if text.contains('\0') => refuse!("a text holds a NUL character."),
            Written::SingleQuotedString(text) => Value::Text(text.replace("''", "'")).with_type(ty.unwrap_or_default()),
            Written::Number(digits, false) => {
                let digits = digits.replace('_', "");
                match (digits.parse(), digits.parse()) {
                    (Ok(whole), _) => Value::Int(whole),
                    (_, Ok(number)) if f64::is_finite(number) => Value::Float(number),
                    _ => refuse!("{digits} is not a number that can be used."),
                }
            }
            other => refuse!("{other} is not allowed. Write the value out as a number, or as text in single quotes."),
        };
        if !value.is_null() {
            self.notes.literals.push(value.clone());
        }
        let flow = Flow::literal(value, written.span);
        Ok(Flow { ty: ty.or(flow.ty), ..flow })
    }

    fn cast(&mut self, expr: &mut Expr, data_type: &DataType) -> Checked<Flow<'a>> {
        let ty = functions::type_of(data_type)?;
        let keeps_all = matches!(data_type, DataType::Text | DataType::Varchar(None) | DataType::String(None));
        let mut flow = masked::cast(self.expr(expr)?, ty, !keeps_all)?;
        if let Some((value, _)) = &mut flow.local.literal {
            *value = std::mem::take(value).with_type(ty);
        } else if !keeps_all && flow.ty != Some(ty) {
            // Many moments share one date, and many fractions one whole number.
            let loses = matches!((flow.ty, ty), (Some(Type::Timestamp), _) | (Some(Type::Decimal), Type::Integer));
            flow.local.slot = flow.local.slot.filter(|_| !loses);
            flow.tidied = true;
        }
        flow.tidied |= flow.ty != Some(Type::Text);
        Ok(Flow { ty: Some(ty), ..flow })
    }

    fn unary(&mut self, operator: UnaryOperator, operand: &mut Expr) -> Checked<Flow<'a>> {
        use UnaryOperator::*;
        match operator {
            Not => self.test(operand).map(not),
            Minus => {
                let operand = self.unmasked(operand, "arithmetic")?;
                let typed = operand.typed.arithmetic(Arithmetic::Multiply, &Typed::constant(-1.0));
                let mut flow = Flow { typed, ty: operand.ty, ..Flow::computed_from([&operand]) };
                let negative = match operand.constant() {
                    Some(Value::Int(n)) => Value::Int(n.saturating_neg()),
                    Some(Value::Float(x)) => Value::Float(-x),
                    _ => return Ok(flow),
                };
                self.notes.literals.push(negative.clone());
                flow.local.literal = operand.local.literal.map(|(_, span)| (negative, span));
                Ok(flow)
            }
            Plus => self.unmasked(operand, "arithmetic"),
            BitwiseNot | PGAbs | PGSquareRoot | PGCubeRoot => {
                Ok(Flow::computed_from([&self.unmasked(operand, "arithmetic")?]))
            }
            _ => refuse!("the operator {operator} is not allowed. Use a function in its place."),
        }
    }

    /// `a + b + c` nests to the left, so a loop walks it where recursion would run out of stack.
    fn chain(&mut self, expr: &mut Expr) -> Checked<Flow<'a>> {
        let (mut first, mut rest) = (expr, Vec::new());
        while let Expr::BinaryOp { left, op, right } = first {
            rest.push((op, right));
            first = left;
        }
        let mut flow = self.expr(first)?;
        for (operator, right) in rest.into_iter().rev() {
            let right = self.expr(right)?;
            flow = self.binary(flow, operator, right)?;
        }
        Ok(flow)
    }

    fn binary(&mut self, a: Flow<'a>, operator: &BinaryOperator, b: Flow<'a>) -> Checked<Flow<'a>> {
        use BinaryOperator::*;
        if let Some(relates) = relation_of(operator) {
            if [&a, &b].iter().any(|side| side.constant() == Some(&Value::Null)) {
                self.notes.warn(format!("{operator} NULL is never true. Use IS NULL or IS NOT NULL."));
            }
            return self.compare(&a, relates, &b);
        }
        let arithmetic = match operator {
            And => return Ok(both(as_test(a)?, as_test(b)?)),
            Or => return Ok(one_of(as_test(a)?, as_test(b)?)),
            PGLikeMatch | PGILikeMatch | PGNotLikeMatch | PGNotILikeMatch => return self.search(&a, &b, true),
            PGRegexMatch | PGRegexIMatch | PGRegexNotMatch | PGRegexNotIMatch | PGStartsWith | AtArrow | Question => {
                return self.search(&a, &b, false);
            }
            Arrow | LongArrow | HashArrow | HashLongArrow if a.mask.is_some() => {
                return masked::part_of(a, b.constant().map(Value::to_string).as_deref());
            }
            Plus => Some(Arithmetic::Add),
            Minus => Some(Arithmetic::Subtract),
            Multiply => Some(Arithmetic::Multiply),
            Divide => Some(Arithmetic::Divide),
            Modulo | StringConcat | DuckIntegerDivide | BitwiseOr | BitwiseAnd | BitwiseXor | PGBitwiseXor | PGExp
            | PGBitwiseShiftLeft | PGBitwiseShiftRight | PGOverlap | Overlaps | Arrow | LongArrow | HashArrow
            | HashLongArrow | AtAt | ArrowAt | HashMinus | AtQuestion | QuestionAnd | QuestionPipe | LtDashGt => None,
            _ => refuse!("the operator {operator} is not allowed. Use a function in its place."),
        };
        if let Some(masked) = [&a, &b].into_iter().find(|side| side.mask.is_some()) {
            return Err(masked::refusal(masked, &format!("the operator {operator}")));
        }
        let mut flow = Flow::computed_from([&a, &b]);
        flow.ty = (*operator == StringConcat).then_some(Type::Text);
        if let Some(arithmetic) = arithmetic {
            flow.typed = a.typed.arithmetic(arithmetic, &b.typed);
            if matches!(arithmetic, Arithmetic::Add | Arithmetic::Subtract) && b.local.reads.is_empty() {
                // `this.month = last.month + 1` pairs the rows one to one.
                flow.local.slot = a.local.slot;
            }
            let whole = a.ty == Some(Type::Integer) && b.ty == Some(Type::Integer);
            let truncates = self.dialect() != Dialect::DuckDb;
            if whole && truncates && arithmetic == Arithmetic::Divide && b.constant().is_none() {
                self.notes.warn("Here / drops the fraction of whole numbers. Multiply by 1.0 before dividing.".into());
            }
            flow.ty = a.ty.filter(|ty| (whole && (truncates || arithmetic != Arithmetic::Divide)) || ty.is_moment());
        }
        Ok(flow)
    }

    fn pair(&mut self, a: &mut Expr, relates: Relates, b: &mut Expr) -> Checked<Flow<'a>> {
        let (a, b) = (self.expr(a)?, self.expr(b)?);
        self.compare(&a, relates, &b)
    }

    fn like(
        &mut self,
        subject: &mut Expr,
        pattern: &mut Expr,
        escape: Option<&mut Expr>,
        is_like: bool,
    ) -> Checked<Flow<'a>> {
        escape.map(|escape| self.unmasked(escape, "ESCAPE")).transpose()?;
        let (subject, pattern) = (self.expr(subject)?, self.expr(pattern)?);
        self.search(&subject, &pattern, is_like)
    }

    /// `x = ANY (...)` and `x > ALL (...)`.
    fn quantified(&mut self, subject: &mut Expr, operator: &BinaryOperator, values: &mut Expr) -> Checked<Flow<'a>> {
        let subject = self.expr(subject)?;
        let flow = match (values, operator) {
            (Expr::Array(list), BinaryOperator::Eq) => return self.is_among(&subject, &mut list.elem, false),
            (values, _) => {
                let mut values = self.expr(values)?;
                values.detach();
                self.binary(subject, operator, values)?
            }
        };
        Ok(Flow::test_of([&flow]))
    }

    fn case(
        &mut self,
        operand: Option<&mut Expr>,
        arms: &mut [CaseWhen],
        otherwise: Option<&mut Expr>,
    ) -> Checked<Flow<'a>> {
        let operand = operand.map(|operand| self.expr(operand)).transpose()?;
        let (mut tests, mut results) = (Vec::new(), Vec::new());
        for CaseWhen { condition, result } in arms {
            let condition = self.expr(condition)?;
            tests.push(match &operand {
                Some(operand) => self.compare_to(operand, Relates::Equal, &condition)?,
                None => as_test(condition)?,
            });
            results.push(self.expr(result)?);
        }
        results.extend(otherwise.map(|otherwise| self.expr(otherwise)).transpose()?);
        choose(&tests, &results)
    }

    pub fn scalar(&mut self, query: &mut Query) -> Checked<Flow<'a>> {
        let rows = self.query(query)?;
        let mut flow = masked::either(rows.fields.iter().map(|field| &field.flow))?;
        add_new(&mut flow.filters, &rows.filters);
        flow.detach();
        Ok(flow)
    }

    /// A row of values is compared and counted as one, so it is hidden as one.
    fn tuple(&mut self, items: &mut [Expr]) -> Checked<Flow<'a>> {
        let items = items.iter_mut().map(|item| self.expr(item)).collect::<Checked<Vec<_>>>()?;
        let masks = items.iter().filter_map(|item| item.mask);
        let mask = masks.fold(None, |mask, item| masked::stricter(mask.or(Some(Mask::Requested)), Some(item)));
        Ok(Flow { mask, computed: items.iter().any(|item| item.computed), ..Flow::computed_from(&items) })
    }

    /// `list[1]`, `text[2:4]` and `(value).field`.
    fn access(&mut self, root: &mut Expr, chain: &mut [AccessExpr]) -> Checked<Flow<'a>> {
        // The parser splits `t.list[1]` into the root `t` and the steps `.list` and `[1]`.
        let mut idents = if let Expr::Identifier(first) = root { vec![first.clone()] } else { Vec::new() };
        let dotted = |step: &AccessExpr| match step {
            AccessExpr::Dot(Expr::Identifier(ident)) => Some(ident.clone()),
            _ => None,
        };
        if !idents.is_empty() {
            idents.extend(chain.iter().map_while(dotted));
        }
        let read = idents.len().saturating_sub(1);
        let mut flow = if idents.is_empty() { self.expr(root)? } else { self.column(&mut idents)? };
        for step in &mut chain[read..] {
            let bounds: Vec<&mut Expr> = match step {
                AccessExpr::Dot(Expr::Identifier(field)) => {
                    flow = masked::part_of(flow, Some(&field.value))?;
                    continue;
                }
                AccessExpr::Dot(other) => refuse!(".{} is not allowed. Call the function as f(x).", excerpt(other)),
                AccessExpr::Subscript(Subscript::Index { index }) => vec![index],
                AccessExpr::Subscript(Subscript::Slice { lower_bound, upper_bound, stride }) => {
                    [lower_bound, upper_bound, stride].into_iter().flatten().collect()
                }
            };
            let bounds =
                bounds.into_iter().map(|bound| self.unmasked(bound, "an index")).collect::<Checked<Vec<_>>>()?;
            // A number may pick one letter of a text, so only a name counts as a field.
            flow = masked::part_of(
                flow,
                bounds.first().and_then(Flow::text).filter(|key| key.starts_with(char::is_alphabetic)),
            )?;
            bounds.iter().for_each(|bound| flow.depend_on(bound));
        }
        Ok(flow)
    }
}

/// The value of a CASE with these tests and results.
pub(super) fn choose<'a>(tests: &[Flow<'a>], results: &[Flow<'a>]) -> Checked<Flow<'a>> {
    let mut flow = masked::either(results)?;
    flow.detach();
    tests.iter().for_each(|test| flow.depend_on(test));
    if tests.iter().any(|test| test.typed.measured) {
        flow.typed.chosen_by_data();
    }
    let is_nothing =
        |result: &Flow| result.constant().is_some_and(|value| value.is_null() || value.as_f64() == Some(0.0));
    if let [test] = tests
        && results[1..].iter().all(is_nothing)
    {
        flow.narrow_to(test);
    }
    Ok(flow)
}

fn relation_of(operator: &BinaryOperator) -> Option<Relates> {
    Some(match operator {
        BinaryOperator::Eq => Relates::Equal,
        BinaryOperator::NotEq => Relates::Unequal,
        BinaryOperator::Lt | BinaryOperator::Gt => Relates::Beyond,
        BinaryOperator::LtEq => Relates::AtMost,
        BinaryOperator::GtEq => Relates::AtLeast,
        _ => return None,
    })
}

/// Enough of an expression to find it by.
fn excerpt(expr: &Expr) -> String {
    const CHARACTERS: usize = 60;
    expr.to_string().chars().take(CHARACTERS).collect()
}

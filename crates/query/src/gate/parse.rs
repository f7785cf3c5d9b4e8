//! From text to a tree that prints as text which the engine reads in the same way.

use std::any::TypeId;
use std::ops::Range;

use sqlparser::ast::Query;
use sqlparser::dialect::{Dialect as Grammar, DuckDbDialect, PostgreSqlDialect};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Span, Token, TokenWithSpan, Tokenizer, Whitespace};

use super::spelling::{spell_out, text_of};
use super::{Checked, Refusal, refuse};
use crate::Dialect;

/// Room for a list of tens of thousands of ids.
const MOST_BYTES: usize = 1 << 20;
/// Written queries rarely pass ten.
const MOST_BRACKETS: usize = 40;
/// A chain such as `a OR b OR c` is a tree as deep as it is long, and dropping a tree takes stack.
const LONGEST_CHAIN: usize = 2_000;
/// The parser recurses a few times for each bracket.
const PARSER_DEPTH: usize = 5 * MOST_BRACKETS;

const ONLY_SELECT: &str = "only a SELECT can run, as the data is read-only.";

/// Phrases that the parser cannot read, each with what to write in its place.
const REWRITES: [(&str, &str); 14] = [
    (" GLOB ", "Write GLOB as LIKE."),
    (" EXCLUDE CURRENT ", "Subtract the row's own value in place of EXCLUDE."),
    (" FOR X IN ", "Write a list comprehension as list_transform(list, lambda x: ...)."),
    ("`", "Put names in double quotes, not backticks."),
    ("ASOF JOIN", "Write ASOF JOIN as a LATERAL subquery with ORDER BY and LIMIT 1."),
    ("ASOF LEFT", "Write ASOF JOIN as a LATERAL subquery with ORDER BY and LIMIT 1."),
    ("POSITIONAL JOIN", "Write POSITIONAL JOIN as a join on row_number()."),
    ("USING SAMPLE", "Write USING SAMPLE as TABLESAMPLE (10 PERCENT), or as ORDER BY random() LIMIT 100."),
    ("UNPIVOT ", "Write SELECT * FROM t UNPIVOT (amount FOR name IN (a, b))."),
    ("PIVOT ", "Write one aggregate for each value: sum(x) FILTER (WHERE k = 'a')."),
    ("SUMMARIZE ", "A table's columns and ranges are in its profile."),
    ("DESCRIBE ", "A table's columns are in its profile."),
    ("SHOW ", "The tables and their columns are in the profile."),
    ("SELECT TOP ", "Write LIMIT at the end in place of TOP."),
];

pub(super) fn query(sql: &str, dialect: Dialect) -> Checked<Box<Query>> {
    let mut parser = parser(sql, dialect)?;
    match &parser.peek_token_ref().token {
        Token::EOF => refuse!("it is empty. Write a SELECT."),
        Token::LParen => {}
        Token::Word(word) if matches!(word.keyword, Keyword::SELECT | Keyword::WITH | Keyword::FROM) => {}
        Token::Word(word) if word.keyword == Keyword::VALUES => {}
        _ => refuse!("{ONLY_SELECT} {}", rewrite_for(sql).unwrap_or("Start with SELECT or WITH.")),
    }
    let query = parser.parse_query().map_err(|error| unreadable(error, sql))?;
    let mut ended = false;
    while parser.consume_token(&Token::SemiColon) {
        ended = true;
    }
    if ended && parser.peek_token_ref().token != Token::EOF {
        refuse!("it holds more than one statement. Send one SELECT at a time.");
    }
    parser.expect_token(&Token::EOF).map_err(|error| unreadable(error, sql))?;
    Ok(query)
}

pub(super) fn one_expression(sql: &str, dialect: Dialect) -> Checked<()> {
    let comment = |token: &Token| matches!(token, Token::Whitespace(Whitespace::SingleLineComment { .. }));
    if Tokenizer::new(grammar(dialect), sql).tokenize().is_ok_and(|tokens| tokens.iter().any(comment)) {
        refuse!("a -- comment would hide the SQL that follows it. Leave it out.");
    }
    let mut parser = parser(sql, dialect)?;
    parser.parse_expr().and_then(|_| parser.expect_token(&Token::EOF)).map_err(|error| unreadable(error, sql))?;
    Ok(())
}

pub(super) fn not_a_select<T>() -> Checked<T> {
    refuse!("{ONLY_SELECT} Leave out the part that writes or locks.")
}

fn parser(sql: &str, dialect: Dialect) -> Checked<Parser<'static>> {
    if sql.len() > MOST_BYTES {
        refuse!("it is longer than {} MiB. Replace long lists of values with a subquery.", MOST_BYTES >> 20);
    }
    if sql.contains('\0') {
        refuse!("it holds a NUL character. Leave it out.");
    }
    let tokens = Tokenizer::new(grammar(dialect), sql).tokenize_with_location();
    let mut tokens = tokens.map_err(|error| unreadable(error.into(), sql))?;
    tokens.retain(|token| !matches!(token.token, Token::Whitespace(_)));
    check_nesting(&tokens)?;
    let parser = Parser::new(grammar(dialect)).with_recursion_limit(PARSER_DEPTH);
    Ok(parser.with_tokens_with_locations(spell_out(&tokens, dialect)))
}

fn rewrite_for(sql: &str) -> Option<&'static str> {
    let sql = sql.to_uppercase().split_whitespace().collect::<Vec<_>>().join(" ") + " ";
    REWRITES.iter().find(|(phrase, _)| sql.contains(phrase)).map(|(_, rewrite)| *rewrite)
}

fn unreadable(error: ParserError, sql: &str) -> Refusal {
    let (ParserError::TokenizerError(cause) | ParserError::ParserError(cause)) = error else { return too_deep() };
    // What follows this opening is the parser's own notation.
    let cause = match cause.split_once("No infix parser for token").and_then(|(_, rest)| rest.rsplit_once(" at ")) {
        Some((_, place)) => format!("an unknown operator at {place}"),
        None => cause,
    };
    let cause = cause.replace("Expected: EOF", "expected the end").replace("Expected:", "expected");
    let cause = cause.replace("found: EOF", "found the end").replace("found:", "found");
    let cause = cause.replace("Line:", "line").replace("Column:", "column");
    let rewrite = rewrite_for(sql).unwrap_or("A name with spaces, or one that is a keyword, needs double quotes.");
    Refusal(format!("it cannot be read as SQL: {cause}. {rewrite}"))
}

pub(super) fn too_deep() -> Refusal {
    Refusal("it is nested too deeply. Split it into steps with WITH, and write long chains of OR with IN.".into())
}

/// An upper bound on the depth of the tree within one pair of brackets.
#[derive(Default)]
struct Chain {
    /// Operators and keywords since the last comma.
    run: usize,
    /// The deepest brackets since then.
    inner: usize,
    longest: usize,
    set_operators: usize,
}

impl Chain {
    fn depth(&self) -> usize {
        self.longest.max(self.run + self.inner) + self.set_operators
    }

    fn restart(&mut self) {
        (self.longest, self.run, self.inner) = (self.longest.max(self.run + self.inner), 0, 0);
    }
}

fn check_nesting(tokens: &[TokenWithSpan]) -> Checked<()> {
    let (mut chain, mut outer) = (Chain::default(), Vec::new());
    for token in tokens {
        // CASE and END are brackets too, but `end` is also a common name, so only a matching one closes.
        let keyword = if let Token::Word(word) = &token.token { word.keyword } else { Keyword::NoKeyword };
        let in_case = outer.last().is_some_and(|(_, opened_by)| *opened_by == Keyword::CASE);
        match (&token.token, keyword) {
            (Token::LParen | Token::LBracket | Token::LBrace, _) | (_, Keyword::CASE) => {
                outer.push((std::mem::take(&mut chain), keyword));
            }
            (Token::RParen | Token::RBracket | Token::RBrace, _) | (_, Keyword::END)
                if keyword != Keyword::END || in_case =>
            {
                let inner = chain.depth() + 1;
                chain = outer.pop().map(|(chain, _)| chain).unwrap_or_default();
                chain.inner = chain.inner.max(inner);
            }
            (Token::Comma, _) => chain.restart(),
            (_, Keyword::WHEN) if in_case => chain.restart(),
            (_, Keyword::UNION | Keyword::EXCEPT | Keyword::INTERSECT | Keyword::MINUS) => {
                chain.restart();
                chain.set_operators += 1;
            }
            (Token::Word(_), Keyword::NoKeyword) => {}
            (Token::Number(..) | Token::SingleQuotedString(_) | Token::Period, _) => {}
            _ => chain.run += 1,
        }
        if outer.len() > MOST_BRACKETS || chain.depth() > LONGEST_CHAIN {
            return Err(too_deep());
        }
    }
    Ok(())
}

/// Where a query has texts, numbers and comments, in which a person may have typed anything. None if it has a quote
/// or a comment that does not end.
pub fn typed_parts(sql: &str, dialect: Dialect) -> Option<Vec<Range<usize>>> {
    let is_typed = |token: &&TokenWithSpan| match &token.token {
        Token::Whitespace(space) => !matches!(space, Whitespace::Space | Whitespace::Newline | Whitespace::Tab),
        Token::Number(..) => true,
        other => text_of(other).is_some(),
    };
    let tokens = Tokenizer::new(grammar(dialect), sql).tokenize_with_location().ok()?;
    Some(byte_ranges(sql, tokens.iter().filter(is_typed).map(|token| token.span)))
}

/// Finds the bytes behind the tokenizer's lines and columns, for spans given in ascending order.
pub(super) fn byte_ranges(sql: &str, spans: impl Iterator<Item = Span>) -> Vec<Range<usize>> {
    let (mut offset, mut at) = (0, Location::new(1, 1));
    let mut advance = |to: Location| {
        for character in sql[offset..].chars() {
            if at >= to {
                break;
            }
            offset += character.len_utf8();
            at = if character == '\n' { Location::new(at.line + 1, 1) } else { Location::new(at.line, at.column + 1) };
        }
        offset
    };
    spans.map(|span| advance(span.start)..advance(span.end)).collect()
}

fn grammar(dialect: Dialect) -> &'static dyn Grammar {
    match dialect {
        Dialect::DuckDb => &DuckDb,
        Dialect::Postgres => &PostgreSqlDialect {},
        Dialect::Trino => &Trino,
    }
}

macro_rules! supports {
    ($($feature:ident)*) => {
        fn is_identifier_start(&self, character: char) -> bool {
            character.is_alphabetic() || character == '_'
        }

        fn is_identifier_part(&self, character: char) -> bool {
            character.is_alphanumeric() || character == '_'
        }

        fn is_delimited_identifier_start(&self, character: char) -> bool {
            character == '"'
        }

        $(fn $feature(&self) -> bool { true })*
    };
}

/// The parser's own DuckDB grammar reads the `a = 1` of `count_if(a = 1)` as a named argument, and JSON's arrow as a
/// lambda.
#[derive(Debug)]
struct DuckDb;

impl Grammar for DuckDb {
    fn dialect(&self) -> TypeId {
        TypeId::of::<DuckDbDialect>()
    }

    fn supports_string_literal_column_alias(&self, explicit: bool) -> bool {
        explicit
    }

    supports! {
        allow_extract_custom allow_extract_single_quotes support_map_literal_syntax
        supports_aggregate_order_by_with_empty_args supports_array_typedef_with_brackets
        supports_bitwise_shift_operators supports_cte_materialization supports_comma_separated_trim
        supports_dictionary_syntax supports_filter_during_aggregation supports_from_first_select supports_group_by_expr
        supports_lambda_keyword_syntax supports_named_fn_args_with_assignment_operator
        supports_nested_comments supports_notnull_operator supports_numeric_literal_underscores supports_order_by_all
        supports_select_wildcard_exclude supports_select_wildcard_rename supports_select_wildcard_replace
        supports_string_escape_constant supports_tilde_like_match_operator supports_trailing_commas
        supports_values_as_table_factor supports_window_clause_named_window_reference
        supports_window_function_null_treatment_arg
    }
}

#[derive(Debug)]
struct Trino;

impl Grammar for Trino {
    supports! {
        allow_extract_custom supports_array_typedef_with_parentheses supports_comma_separated_trim
        supports_filter_during_aggregation supports_group_by_expr supports_lambda_functions
        supports_map_typedef_with_parentheses supports_parens_around_table_factor supports_unicode_string_literal
        supports_window_clause_named_window_reference
    }
}

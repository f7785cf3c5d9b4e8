//! Writes out the short forms that the parser lacks, token by token.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan, Word};

use super::functions;
use crate::Dialect;

/// What is known inside one pair of brackets.
#[derive(Default)]
struct Level {
    /// It holds the arguments of a function that takes a lambda.
    takes_lambda: bool,
    /// It is the `[...]` of `x IN [...]`, and is written with round brackets.
    is_in_list: bool,
    /// A query has begun here, and has had no SELECT yet.
    awaits_select: bool,
}

fn is(token: &Token, name: &str) -> bool {
    matches!(token, Token::Word(word) if word.quote_style.is_none() && word.value.eq_ignore_ascii_case(name))
}

fn is_set_operator(token: &Token) -> bool {
    ["union", "except", "intersect"].iter().any(|name| is(token, name))
}

pub(super) fn spell_out(tokens: &[TokenWithSpan], dialect: Dialect) -> Vec<TokenWithSpan> {
    let keyword = Token::make_keyword;
    let duckdb = dialect == Dialect::DuckDb;
    let at = |place: usize| tokens.get(place).map_or(&Token::EOF, |token| &token.token);
    let starts_query = |token: &Token| is(token, "from") || is(token, "with");
    let mut written: Vec<TokenWithSpan> = Vec::with_capacity(tokens.len());
    let (mut level, mut outer) = (Level { awaits_select: starts_query(at(0)), ..Level::default() }, Vec::new());
    for (place, TokenWithSpan { token, span }) in tokens.iter().enumerate() {
        let (earlier, last, next) = (at(place.wrapping_sub(2)), at(place.wrapping_sub(1)), at(place + 1));
        let replacement = match token {
            Token::LParen | Token::LBracket => {
                let inner = Level {
                    takes_lambda: matches!(last, Token::Word(word) if functions::takes_lambda(&word.value)),
                    is_in_list: duckdb && is(last, "in") && *token == Token::LBracket,
                    awaits_select: starts_query(next) && !is(last, "trim"),
                };
                outer.push(std::mem::replace(&mut level, inner));
                if is(last, "filter") && *earlier == Token::RParen && !is(next, "where") {
                    Some(vec![Token::LParen, keyword("WHERE")])
                } else {
                    level.is_in_list.then(|| vec![Token::LParen])
                }
            }
            Token::RParen | Token::RBracket => {
                let closed = std::mem::replace(&mut level, outer.pop().unwrap_or_default());
                closed.is_in_list.then(|| vec![Token::RParen])
            }
            // DuckDB has dropped `x -> x + 1` for `lambda x: x + 1`. Elsewhere the arrow reads JSON.
            Token::Arrow if duckdb && level.takes_lambda => lambda_start(&written).map(|start| {
                let parameters = written.drain(start..).map(|token| token.token);
                let parameters = parameters.filter(|token| !matches!(token, Token::LParen | Token::RParen));
                [keyword("LAMBDA")].into_iter().chain(parameters).chain([Token::Colon]).collect()
            }),
            Token::Mul if duckdb && *next == Token::Mul => Some(Vec::new()),
            Token::Mul if duckdb && *last == Token::Mul => Some(vec![Token::Caret]),
            _ if is(token, "isnull") && *next != Token::LParen && !is(last, "as") => {
                Some(vec![keyword("IS"), keyword("NULL")])
            }
            Token::Word(word) if is_only_a_name(word, last, next) => {
                Some(vec![Token::Word(Word { keyword: Keyword::NoKeyword, ..word.clone() })])
            }
            _ if is(token, "from") && std::mem::take(&mut level.awaits_select) && !has_select(&tokens[place..]) => {
                Some(vec![keyword("SELECT"), Token::Mul, keyword("FROM")])
            }
            _ => {
                level.awaits_select = is_set_operator(token) || (level.awaits_select && !is(token, "select"));
                None
            }
        };
        match replacement {
            Some(tokens) => written.extend(tokens.into_iter().map(|token| TokenWithSpan::new(token, *span))),
            None => written.push(TokenWithSpan::new(quoted_plainly(token), *span)),
        }
    }
    written
}

/// The parser reserves words for the sake of other engines, and people name tables and columns with them.
fn is_only_a_name(word: &Word, last: &Token, next: &Token) -> bool {
    use Keyword::*;
    match word.keyword {
        CLUSTER | CONNECT | DISTRIBUTE | DIV | EXPLAIN | FORMAT | GLOBAL | MATCH | MEMBER | OPEN | OUTPUT
        | PREWHERE | SAMPLE | SETTINGS | SORT | START | TOP | VIEW | XOR => true,
        INTERVAL if !is(last, "as") && *last != Token::DoubleColon => match next {
            Token::Word(next) => {
                matches!(next.keyword, FROM | AS | IN | IS | BETWEEN | ASC | DESC | ORDER | HAVING | LIMIT)
            }
            Token::Number(..) | Token::LParen | Token::Minus => false,
            other => text_of(other).is_none(),
        },
        _ => false,
    }
}

/// Does the query that starts with this FROM have a SELECT further on?
fn has_select(tokens: &[TokenWithSpan]) -> bool {
    let mut depth = 0_usize;
    for TokenWithSpan { token, .. } in tokens {
        match token {
            Token::LParen => depth += 1,
            Token::RParen if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            _ if is(token, "select") => return true,
            _ if *token == Token::RParen || is_set_operator(token) => break,
            _ => {}
        }
    }
    false
}

/// Where `x` or `(x, i)` starts, if the tokens end with one of them as a later argument.
fn lambda_start(tokens: &[TokenWithSpan]) -> Option<usize> {
    let (last, earlier) = tokens.split_last()?;
    let start = match last.token {
        Token::Word(_) => earlier.len(),
        Token::RParen => earlier.iter().rposition(|token| !matches!(token.token, Token::Word(_) | Token::Comma))?,
        _ => return None,
    };
    (tokens[..start].last()?.token == Token::Comma).then_some(start)
}

/// The printer leaves a quote alone when it is doubled or follows a backslash, taking it for escaped already, so
/// `'\'''` would come out as another string. It is exact on text whose quotes are all doubled, so the tree holds that.
fn quoted_plainly(token: &Token) -> Token {
    match (text_of(token), token) {
        (Some(text), _) => Token::SingleQuotedString(text.replace('\'', "''")),
        (_, Token::Word(word)) => Token::Word(Word { value: word.value.replace('"', "\"\""), ..*word }),
        _ => token.clone(),
    }
}

pub(super) fn text_of(token: &Token) -> Option<&str> {
    match token {
        Token::SingleQuotedString(text)
        | Token::EscapedStringLiteral(text)
        | Token::UnicodeStringLiteral(text)
        | Token::NationalStringLiteral(text) => Some(text),
        Token::DollarQuotedString(quoted) => Some(&quoted.value),
        _ => None,
    }
}

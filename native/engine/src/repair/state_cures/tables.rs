//! Takes a culprit's rows out of a table again: as the project's own tests do, or else by deleting what it inserted.

use flaky_core::state::{Inserted, Registry, State};
use flaky_java::bytecode::{self, Action, Op};
use flaky_java::source::{Node, member_ref, mentions, string_literal, type_ref};
use itertools::Itertools;

use super::beans::{field_of_type, injected};
use super::field::label;
use super::reuse::TestCode;
use super::{Approach, Ranked, spring};
use crate::repair::cure::{Copier, Helper, identifier};
use crate::repair::{Basis, Case, Cure, Saved};

/// What these cures call. On a server, flaky undoes what they write as it does a test's writes.
pub const CALLS: &str = "java.sql.# javax.sql.DataSource#getConnection org.springframework.jdbc.core.# \
    jakarta.persistence.# javax.persistence.#";
/// The descriptor of a method that opens a connection.
pub const OPENS: &str = "()Ljava/sql/Connection;";
const JDBC_TEMPLATE: &str = "org.springframework.jdbc.core.JdbcTemplate";
/// How many of the project's own statements are worth a run.
const FEW: usize = 3;

/// How the culprit's class gets at its database.
enum Access {
    Template(String),
    Open(String),
    /// An expression that opens a connection.
    Opening(String),
    /// A field with a factory, and the package of JPA.
    Jpa(String, &'static str),
}

pub fn cures(case: &Case, state: &State) -> Vec<Ranked> {
    let Some(table) = state.entry_in(Registry::Table) else { return Vec::new() };
    let own = own_cleanup(case, table, &format!("Clean {}", label(state)))
        .into_iter()
        .map(|cure| (Approach::OwnCleanup, cure));
    own.chain(deleting(case).map(|cure| (Approach::Reset, cure.based_on(Basis::Exact)))).collect()
}

/// Whether the instruction names the table, or calls a class that is named after it.
pub fn is_about(op: &Op, table: &str) -> bool {
    let stem = table.replace('_', "");
    let stem = stem.trim_end_matches(['s', 'e', 'i', 'y']);
    match &op.action {
        Action::Text(text) => mentions(&text.to_lowercase(), table) > 0,
        Action::Call(call, _) => {
            !stem.is_empty() && call.class.rsplit('.').next().is_some_and(|it| it.to_lowercase().starts_with(stem))
        }
        _ => false,
    }
}

fn own_cleanup(case: &Case, table: &str, summary: &str) -> Vec<Cure> {
    let empties = |op: &Op| match &op.action {
        Action::Text(text) => {
            ["delete", "truncate"].iter().any(|verb| text.trim_start().to_lowercase().starts_with(verb))
        }
        Action::Call(call, _) => {
            ["deleteAll", "deleteFromTables", "truncate"].iter().any(|it| call.name.starts_with(it))
        }
        _ => false,
    };
    let fixtures = TestCode::all(case, |op| is_about(op, table)).into_iter().filter(|code| code.hook.is_some());
    let each = fixtures.flat_map(|code| {
        let tidy =
            code.expressions().filter(|it| code.ops(*it).any(|op| is_about(op, table)) && code.ops(*it).any(empties));
        tidy.filter_map(|statement| code.slice(case, statement, summary)).collect_vec()
    });
    each.unique_by(|cure| cure.undo.clone()).take(FEW).map(|cure| cure.based_on(Basis::OwnCleanup)).collect()
}

fn deleting(case: &Case) -> Option<Cure> {
    let tables = &case.cause.inserted;
    // On a server, a table that is empty today may have another's rows tomorrow.
    let is_whole = |it: &Inserted| it.was_empty && !it.is_on_a_server;
    (!tables.is_empty() && tables.iter().all(|it| is_whole(it) || !it.growing_key.is_empty())).then_some(())?;
    let (access, helpers) = access(case)?;
    let (mut saved, mut statements) = (Vec::new(), Vec::new());
    for inserted @ Inserted { table, growing_key: key, .. } in tables {
        if is_whole(inserted) {
            statements.push(string_literal(&format!("delete from {table}")));
            continue;
        }
        let name = identifier("last", &format!("{table} {key}"));
        statements.push(format!("{} + {name}", string_literal(&format!("delete from {table} where {key} > "))));
        saved.push((name, string_literal(&format!("select coalesce(max({key}), 0) from {table}"))));
    }
    let names = tables.iter().map(|it| it.table.replace('"', "").to_lowercase()).join(", ");
    let cure = Cure::undoing(format!("Delete the new rows of {names}"), [access.running(&statements)]);
    let prepare = saved.iter().filter_map(|(name, query)| access.reading_into(name, query)).collect();
    let saved =
        saved.into_iter().map(|(name, query)| Saved { type_name: "long".into(), value: access.value_of(&query), name });
    // A tear-down also runs when the set-up was never reached.
    let until_saved = Some("Long.MAX_VALUE");
    Some(Cure { saved: saved.collect(), is_saved_in_set_up: true, until_saved, prepare, helpers, ..cure })
}

fn access(case: &Case) -> Option<(Access, Vec<Helper>)> {
    let field = |class: &str| field_of_type(case, class);
    if field(JDBC_TEMPLATE).is_some() || spring::is_used(case) && case.code.index.class(JDBC_TEMPLATE).is_some() {
        let (template, helpers) = injected(case, JDBC_TEMPLATE, "jdbcTemplate");
        return Some((Access::Template(template), helpers));
    }
    let jpa = |package| Some(Access::Jpa(field(&format!("{package}.EntityManagerFactory"))?, package));
    let kept = field("java.sql.Connection").map(Access::Open);
    let kept = kept.or_else(|| Some(Access::Opening(field("javax.sql.DataSource")? + ".getConnection()")));
    if let Some(access) = kept.or_else(|| jpa("jakarta.persistence")).or_else(|| jpa("javax.persistence")) {
        return Some((access, Vec::new()));
    }
    let opener = |op: &Op| match &op.action {
        Action::Call(call, _) if call.descriptor.ends_with(")Ljava/sql/Connection;") => Some(call.name.clone()),
        _ => None,
    };
    let near = TestCode::around(case, &[case.culprits(), case.victims()].concat());
    let in_the_tests = near.iter().chain(&TestCode::all(case, |op| opener(op).is_some())).find_map(|code| {
        let is_it = |node: &Node| code.ops(*node).filter_map(opener).any(|name| code.callee(*node) == Some(&name));
        let call = code.calls().filter(is_it).find(|call| !code.uses_a_local(*call))?;
        let mut copier = Copier::new(case);
        Some((Access::Opening(copier.copy(&code.source, &call.byte_range())), copier.helpers))
    });
    in_the_tests.or_else(|| Some((Access::Opening(opener_in_main_code(case)?), Vec::new())))
}

/// A static method through which the culprits get their connections.
fn opener_in_main_code(case: &Case) -> Option<String> {
    let index = &case.code.index;
    let entries = case.culprits().into_iter().flat_map(|test| index.test_entries(&test.class, &test.method));
    let (class, method) = case.code.graph.reach(entries).methods().map(|id| index.method(id)).find(|(_, method)| {
        method.is_static() && method.descriptor == OPENS && !method.access.contains(bytecode::Access::PRIVATE)
    })?;
    Some(member_ref(&class.name, &method.name) + "()")
}

impl Access {
    fn running(&self, statements: &[String]) -> String {
        let each = |call: &str| statements.iter().map(|sql| call.replace("{}", sql)).join("\n");
        match self {
            Self::Template(template) => each(&format!("{template}.update({{}});")),
            Self::Jpa(..) => self.around(&format!(
                "manager.getTransaction().begin();\n{}\nmanager.getTransaction().commit();",
                each("manager.createNativeQuery({}).executeUpdate();")
            )),
            Self::Open(_) | Self::Opening(_) => self.around(&each("statement.executeUpdate({});")),
        }
    }

    /// 0 where it takes statements to read it.
    fn value_of(&self, query: &str) -> String {
        if let Self::Template(template) = self {
            format!("{template}.queryForObject({query}, Long.class)")
        } else {
            "0".into()
        }
    }

    fn reading_into(&self, name: &str, query: &str) -> Option<String> {
        Some(self.around(&match self {
            Self::Template(_) => return None,
            Self::Jpa(..) => {
                format!("{name} = ((Number) manager.createNativeQuery({query}).getSingleResult()).longValue();")
            }
            _ => format!(
                "{} rows = statement.executeQuery({query});\nrows.next();\n{name} = rows.getLong(1);",
                type_ref("java.sql.ResultSet")
            ),
        }))
    }

    /// Gives `body` a `statement` or a `manager`.
    fn around(&self, body: &str) -> String {
        let (body, statement) = (body.replace('\n', "\n\t"), type_ref("java.sql.Statement"));
        match self {
            Self::Template(_) => body,
            Self::Open(connection) => {
                format!("try ({statement} statement = {connection}.createStatement()) {{\n\t{body}\n}}")
            }
            Self::Opening(opening) => format!(
                "try ({} connection = {opening};\n\t\t{statement} statement = connection.createStatement()) {{\n\t{body}\n}}",
                type_ref("java.sql.Connection")
            ),
            Self::Jpa(factory, package) => format!(
                "{} manager = {factory}.createEntityManager();\ntry {{\n\t{body}\n}} finally {{\n\tmanager.close();\n}}",
                type_ref(&format!("{package}.EntityManager"))
            ),
        }
    }
}

package dev.flaky.database;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a piece of SQL does to which tables, going by its words. That works in every dialect. */
final class Sql {
  private static final String PART = "(?:\"[^\"]+\"|`[^`]+`|\\[[\\w ]+\\]|[\\p{L}_][\\p{L}\\w$#]*)";
  private static final Pattern TOKEN =
      Pattern.compile(
          "--[^\\n]*|/\\*.*?\\*/|'[^']*'|\\$(\\w*)\\$.*?\\$\\1\\$|"
              + PART
              + "(?:\\."
              + PART
              + ")*|[;,(){]",
          Pattern.DOTALL);
  private static final long ANY_NUMBER = Integer.MAX_VALUE;
  private static final Set<String> KEYWORDS =
      words(
          "where on using join inner left right full cross natural group order having limit offset fetch union "
              + "intersect except for set values select returning window lateral of restart cascade restrict continue");
  private static final Set<String> FILLERS =
      words("only table if not exists into ignore low_priority");
  private static final Set<String> BEFORE_ANOTHER_UPDATE =
      words("for do key on then before after or");
  private static final Set<String> MAY_BE_REPEATED = words("exists replace restart enable disable");

  /** By their spelling. */
  final Map<String, Write> writes = new LinkedHashMap<>();

  final Set<String> reads = new LinkedHashSet<>();
  final Set<String> sequences = new LinkedHashSet<>();

  final Set<String> madeOrDropped = new HashSet<>();
  final Set<String> temporaryTables = new HashSet<>();

  /** To go back to a savepoint does not. */
  final boolean endsTheTransaction;

  /** Its first word. */
  final String verb;

  /** Its text, if all that it does is to make one empty table. Otherwise null. */
  final String definition;

  /** It changes the schema in a way that the tables do not show, and would fail a second time. */
  boolean changesTheSchema;

  /** It may write to tables that it does not name. */
  boolean isOpaque;

  private boolean isOrdered;
  private int statements;
  private long mostRows;

  /** What may happen to the rows of a table. */
  enum Write {
    ADDS,
    CHANGES,
    REMOVES,
    /** Any number of them, with no count. */
    REPLACES
  }

  Sql(String text) {
    List<String> tokens = new ArrayList<>();
    for (Matcher matcher = TOKEN.matcher(text); matcher.find(); ) {
      if (!matcher.group().startsWith("--") && !matcher.group().startsWith("/*")) {
        tokens.add(matcher.group());
      }
    }
    verb = word(tokens, 0);
    endsTheTransaction = words("commit end rollback").contains(verb) && !has(tokens, "to");
    tokens.add(";");
    for (int start = 0, end = 0; end < tokens.size(); end++) {
      if (tokens.get(end).equals(";")) {
        readStatement(tokens.subList(start, end));
        start = end + 1;
      }
    }
    boolean makesOneTable = verb.equals("create") && isCounted();
    definition = makesOneTable && !has(tokens, "select") && !has(tokens, "linked") ? text : null;
  }

  /** Whether a database may give its rows in any order. */
  boolean isUnordered() {
    return statements == 1
        && !isOrdered
        && !reads.isEmpty()
        && writes.isEmpty()
        && (verb.equals("select") || verb.equals("with"));
  }

  /** Whether the driver's count is that of all the rows that it changes. */
  boolean isCounted() {
    return statements == 1 && writes.size() == 1 && !verb.equals("with");
  }

  boolean isOneDrop() {
    return statements == 1 && verb.equals("drop");
  }

  /** How many rows one run may write, going by its text. */
  long mostRows() {
    return mostRows;
  }

  /** As reports have it: without schema and quotes, in lower case. */
  static String name(String spelling) {
    return unquoted(spelling.substring(spelling.lastIndexOf('.') + 1)).toLowerCase(Locale.ROOT);
  }

  static String unquoted(String part) {
    return part.replaceAll("[\"`'\\[\\]]", "");
  }

  private void readStatement(List<String> tokens) {
    String first = word(tokens, 0);
    statements += tokens.isEmpty() ? 0 : 1;
    mostRows += tokens.isEmpty() ? 0 : rowsListedIn(tokens);
    if (words("create drop alter").contains(first)) {
      readDefinition(tokens, first);
      return;
    }
    for (int at = 0; at < tokens.size(); at++) {
      String previous = word(tokens, at - 1);
      switch (word(tokens, at)) {
        case "insert":
          if (!previous.equals("then") && !word(tokens, at + 1).equals("(")) {
            boolean updates = has(tokens, "update") || has(tokens, "replace");
            write(
                tokens,
                at + (word(tokens, at + 1).equals("or") ? 3 : 1),
                updates ? Write.CHANGES : Write.ADDS);
          }
          break;
        case "merge":
        case "replace":
        case "upsert":
          if (word(tokens, at + 1).equals("into")) {
            write(tokens, at + 1, Write.CHANGES);
          }
          break;
        case "update":
          if (!BEFORE_ANOTHER_UPDATE.contains(previous)) {
            write(tokens, at + 1, Write.CHANGES);
          }
          break;
        case "delete":
          int from = indexOf(tokens, "from", at);
          if (!previous.equals("then")) {
            write(tokens, from < 0 ? at + 1 : from + 1, Write.REMOVES);
          }
          break;
        case "truncate":
        case "copy":
          if (at == 0) {
            listed(tokens, 1, false).forEach(table -> writes.put(table, Write.REPLACES));
          }
          break;
        case "from":
        case "join":
          reads.addAll(listed(tokens, at + 1, true));
          break;
        case "order":
          isOrdered |= word(tokens, at + 1).equals("by");
          break;
        case "nextval":
          if (word(tokens, at + 1).equals("(") && at + 2 < tokens.size()) {
            sequences.add(name(tokens.get(at + 2)));
          }
          break;
        case "for":
          if (previous.equals("value") && at + 1 < tokens.size()) {
            sequences.add(name(tokens.get(at + 1)));
          }
          break;
        default:
          break;
      }
    }
    isOpaque |= sequences.isEmpty() && words("call { do exec execute runscript").contains(first);
  }

  private static long rowsListedIn(List<String> tokens) {
    int values = indexOf(tokens, "values", 0);
    if (!word(tokens, 0).equals("insert")
        || values < 0
        || has(tokens.subList(0, values), "select")) {
      return ANY_NUMBER;
    }
    long rows = 0;
    int depth = 0;
    for (String token : tokens.subList(values, tokens.size())) {
      rows += depth == 0 && token.equals("(") ? 1 : 0;
      depth += token.equals("(") ? 1 : token.equals(")") ? -1 : 0;
    }
    return rows;
  }

  private void readDefinition(List<String> tokens, String first) {
    int table = indexOf(tokens, "table", 0);
    boolean isOfATable = table > 0 && table <= 3;
    if (has(tokens, "temporary") || has(tokens, "temp")) {
      listed(tokens, table + 1, false).forEach(name -> temporaryTables.add(name(name)));
      return;
    }
    if (isOfATable) {
      listed(tokens, table + 1, false).forEach(name -> writes.put(name, Write.REPLACES));
    }
    if (isOfATable && !first.equals("alter")) {
      madeOrDropped.addAll(listed(tokens, table + 1, false));
    }
    boolean mayBeRepeated =
        tokens.stream().anyMatch(it -> MAY_BE_REPEATED.contains(it.toLowerCase(Locale.ROOT)));
    changesTheSchema |= (!isOfATable || first.equals("alter")) && !mayBeRepeated;
    isOpaque |=
        first.equals("drop") && words("schema database all owned").contains(word(tokens, 1));
  }

  private void write(List<String> tokens, int at, Write how) {
    listed(tokens, at, false).stream()
        .limit(1)
        .forEach(
            table -> writes.merge(table, how, (one, other) -> one == other ? one : Write.REPLACES));
  }

  /** The names in a list such as {@code a x, b as y}. */
  private static List<String> listed(List<String> tokens, int start, boolean mayBeAFunction) {
    List<String> names = new ArrayList<>();
    int at = start;
    while (FILLERS.contains(word(tokens, at))) {
      at++;
    }
    while (isAName(tokens, at) && !(mayBeAFunction && word(tokens, at + 1).equals("("))) {
      names.add(tokens.get(at));
      do {
        at++;
      } while (isAName(tokens, at));
      if (!word(tokens, at++).equals(",")) {
        break;
      }
    }
    return names;
  }

  private static boolean isAName(List<String> tokens, int at) {
    String word = word(tokens, at);
    return !word.isEmpty() && ";,(){'$".indexOf(word.charAt(0)) < 0 && !KEYWORDS.contains(word);
  }

  private static boolean has(List<String> tokens, String word) {
    return indexOf(tokens, word, 0) >= 0;
  }

  private static int indexOf(List<String> tokens, String word, int from) {
    for (int at = from; at < tokens.size(); at++) {
      if (tokens.get(at).equalsIgnoreCase(word)) {
        return at;
      }
    }
    return -1;
  }

  private static String word(List<String> tokens, int at) {
    return at < 0 || at >= tokens.size() ? "" : tokens.get(at).toLowerCase(Locale.ROOT);
  }

  private static Set<String> words(String all) {
    return new HashSet<>(Arrays.asList(all.split(" ", -1)));
  }
}

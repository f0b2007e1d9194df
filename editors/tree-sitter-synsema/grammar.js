// Synsema for tree-sitter. The grammar in grammar/src/syntax is the authority; this one is more forgiving, because
// an editor should keep its colours around a mistake that the language server explains.
//
// After an edit, run `tree-sitter generate` in this folder.

// From the loosest to the tightest. The last expression of an open form, such as a lambda, takes all that it can.
const PRECEDENCE = {
  open: 0,
  pipe: 1,
  or: 2,
  and: 3,
  not: 4,
  comparison: 5,
  sum: 6,
  product: 7,
  negation: 8,
  power: 9,
  of: 10,
  postfix: 11,
};

// Words that start a statement or an operand, and are also good names.
const SOFT_KEYWORDS = [
  "agent", "approve", "ask", "checkpoint", "confirm", "enum", "expect", "export", "judge", "log", "measure", "observe",
  "private", "proxy", "raise", "rate_limit", "send", "serve", "share", "show", "signal", "socket", "spawn", "stream",
  "test", "timeout", "trace", "use",
];

const DIGITS = /[0-9]+(_[0-9]+)*/;

const commas = (item) => seq(item, repeat(seq(",", item)));
const items = (item) => optional(seq(commas(item), optional(",")));
const indented = ($, line) => seq($._newline, $._indent, repeat1(line), $._dedent);
const clause = (word, ...rest) => optional(seq(word, ...rest));
const open = (...parts) => prec.right(PRECEDENCE.open, seq(...parts));

// `log (x)`, `show [1]` and `log - 1` can be read both ways. The language takes the word as a name.
const unlessName = (rule) => prec.dynamic(-1, rule);

// Outranks a comment, so that dashes between quotes stay text.
const quoted = (pattern) => token.immediate(prec(1, pattern));

// Outranks the same bracket as the start of a list or a map.
const patternBracket = (bracket) => alias(token(prec(1, bracket)), bracket);

module.exports = grammar({
  name: "synsema",

  // See src/scanner.c. No rule allows `_newline` inside brackets, so a line end is white space there.
  externals: ($) => [$._newline, $._indent, $._dedent, $._error_recovery],
  extras: ($) => [/\s/, $.comment],
  word: ($) => $.identifier,

  conflicts: ($) => [
    [$._expression, $.lambda_parameters],
    [$._expression, $.reason_block],
    [$._name, $.effect_statement],
    [$._name, $.agent_statement],
    [$._name, $.server_statement],
    [$._name, $.limit],
    [$._name, $.stream_block],
    [$._name, $.show_expression],
    [$._name, $.human_expression],
    [$._name, $.judge_block],
  ],

  rules: {
    source_file: ($) => repeat($._statement),
    block: ($) => indented($, $._statement),

    // ---- Statements ----

    _statement: ($) => choice(
      seq($._line, $._newline),
      $._value,
      $._declaration,
      $.export_statement,
      $.set_statement,
      $.give_statement,
      $.each_statement,
      $.while_statement,
      $.match_statement,
      $.try_statement,
      $.labelled_block,
      $.agent_declaration,
      $.stream_block,
      $.serve_block,
    ),

    _line: ($) => choice(
      $.intent_statement,
      $.require_statement,
      $.use_statement,
      $.invariant_statement,
      $.stop_statement,
      $.effect_statement,
      $.agent_statement,
      $.server_statement,
      $.limit,
    ),

    // What follows `be`, `to` and `give`, with the end of its line or its block.
    _value: ($) => choice(
      seq($._expression, $._newline),
      $.when_block,
      $.sandbox_block,
      $.reason_block,
      $.judge_block,
    ),

    intent_statement: ($) => seq("intent", ":", $.text),
    use_statement: ($) => seq("use", field("path", $.text), "as", field("alias", $.identifier)),
    invariant_statement: ($) => seq("invariant", optional(choice($.text, $.template)), ":", $._expression),
    stop_statement: ($) => seq("stop", optional($._expression)),
    effect_statement: ($) => unlessName(seq(choice("raise", "log", "checkpoint"), $._expression)),

    require_statement: ($) => seq("require", $.grant, clause("for", commas($.grant))),
    grant: ($) => seq($.capability, optional(field("scope", $._scope))),
    capability: ($) => seq($.identifier, clause(".", $.identifier)),
    _scope: ($) => choice($.parenthesized_expression, $.text, $.template, $.number),

    set_statement: ($) => seq("set", field("target", $._expression), "to", $._value),
    give_statement: ($) => seq("give", choice($._newline, $._value)),
    each_statement: ($) => seq("each", field("variable", $.identifier), "in", $._expression, $.block),
    while_statement: ($) => seq("while", field("condition", $._expression), $.block),
    try_statement: ($) => seq("try", $.block, "recover", optional(field("error", $.identifier)), $.block),
    labelled_block: ($) => seq(choice("test", "trace", "measure"), field("label", $.text), $.block),
    sandbox_block: ($) => seq("sandbox", clause("under", $._expression), $.block),

    when_block: ($) => seq("when", field("condition", $._expression), $.block, optional($.otherwise_clause)),
    otherwise_clause: ($) => seq("otherwise", choice($.when_block, $.block)),

    // ---- Declarations ----

    _declaration: ($) => choice($.let_declaration, $.task_declaration, $.type_declaration, $.enum_declaration),
    export_statement: ($) => seq("export", choice($._declaration, $.routes_declaration)),

    let_declaration: ($) => seq("let", field("name", $.identifier), "be", $._value),

    task_declaration: ($) => seq("task", field("name", $.identifier), optional($.parameters), $.block),
    parameters: ($) => seq("(", items($.parameter), ")"),
    parameter: ($) => seq(
      field("name", $.identifier),
      clause(":", field("type", $.identifier)),
      clause("=", field("default", $._expression)),
    ),

    type_declaration: ($) => seq("type", field("name", $.identifier), indented($, seq($.field, $._newline))),
    field: ($) => seq(field("name", $.identifier), ":", field("type", $.identifier)),

    enum_declaration: ($) => seq("enum", field("name", $.identifier), indented($, seq($.variant, $._newline))),
    variant: ($) => seq(field("name", $.identifier), clause("(", items(field("field", $.identifier)), ")")),

    // ---- Patterns ----

    match_statement: ($) => seq("match", $._expression, indented($, $.arm)),
    arm: ($) => choice(
      seq("is", field("pattern", $._pattern), clause("when", field("guard", $._expression)), $.block),
      seq("otherwise", $.block),
    ),
    _pattern: ($) => choice($.list_pattern, $.map_pattern, $._expression),
    list_pattern: ($) => seq(patternBracket("["), items(choice($._pattern, $.rest_pattern)), "]"),
    rest_pattern: ($) => seq("...", optional($.identifier)),
    map_pattern: ($) => seq(patternBracket("{"), items($.entry_pattern), "}"),
    entry_pattern: ($) => seq(field("key", $._expression), clause(":", $._pattern)),

    // ---- Expressions ----

    _expression: ($) => choice(
      $._name,
      $.number,
      $.text,
      $.template,
      $.boolean,
      $.nothing,
      $.list,
      $.map,
      $.parenthesized_expression,
      $.unary_expression,
      $.binary_expression,
      $.of_expression,
      $.member_expression,
      $.index_expression,
      $.call,
      $.lambda,
      $.when_expression,
      $.sandbox_expression,
      $.show_expression,
      $.human_expression,
      $.reason_expression,
      $.model_expression,
    ),

    unary_expression: ($) => choice(
      prec(PRECEDENCE.not, seq("not", $._expression)),
      prec(PRECEDENCE.negation, seq("-", $._expression)),
    ),

    binary_expression: ($) => {
      const operation = (operator) => seq(field("left", $._expression), operator, field("right", $._expression));
      const comparator = choice("==", "!=", "<", "<=", ">", ">=", "in", seq("not", "in"));
      return choice(
        prec.left(PRECEDENCE.pipe, operation("|>")),
        prec.left(PRECEDENCE.or, operation("or")),
        prec.left(PRECEDENCE.and, operation("and")),
        prec.left(PRECEDENCE.comparison, operation(comparator)),
        prec.left(PRECEDENCE.sum, operation(choice("+", "-"))),
        prec.left(PRECEDENCE.product, operation(choice("*", "/", "//", "%"))),
        prec.right(PRECEDENCE.power, operation("**")),
      );
    },

    of_expression: ($) => prec.right(PRECEDENCE.of, seq(field("member", $._name), "of", $._expression)),
    member_expression: ($) => prec(PRECEDENCE.postfix, seq($._expression, ".", field("member", $.identifier))),
    index_expression: ($) => prec(PRECEDENCE.postfix, seq($._expression, "[", $._expression, "]")),
    call: ($) => prec(PRECEDENCE.postfix, seq(field("callee", $._expression), $.arguments)),
    arguments: ($) => seq("(", items(choice($.named_argument, $._expression)), ")"),
    named_argument: ($) => open(field("name", $._name), "=", $._expression),

    parenthesized_expression: ($) => seq("(", $._expression, ")"),
    list: ($) => seq("[", items($._expression), "]"),
    map: ($) => seq("{", items($.entry), "}"),
    entry: ($) => seq(field("key", $._expression), ":", field("value", $._expression)),

    lambda: ($) => open($.lambda_parameters, "=>", $._expression),
    lambda_parameters: ($) => seq("(", optional(commas($._name)), ")"),
    when_expression: ($) => open("when", $._expression, "then", $._expression, clause("otherwise", $._expression)),
    sandbox_expression: ($) => open("sandbox", $._expression),
    show_expression: ($) => unlessName(seq("show", open($._expression, clause("as", $.text)))),

    // ---- Constructs that parse, and that only upstream runs ----

    human_expression: ($) => unlessName(choice(
      seq(choice("approve", "confirm"), open($._expression, optional($.deadline))),
      seq("ask", open($._expression, clause("with", $._expression), optional($.deadline))),
    )),
    deadline: ($) => seq("within", $.number, optional(choice("s", "m", "h", "d"))),

    reason_expression: ($) => open("reason", optional("about"), optional($._expression), clause("with", $.named_argument)),
    reason_block: ($) => seq($.reason_expression, $.block),
    model_expression: ($) => choice(
      open("decide", optional("between"), optional($._expression), clause("given", $._expression)),
      open("analyze", $._expression, clause("for", $.text)),
      open("generate", $.text, clause("given", $._expression), clause("with", $.named_argument)),
    ),

    judge_block: ($) => seq("judge", $._expression, indented($, seq($.question, $._newline))),
    question: ($) => seq(field("name", $.identifier), ":", choice(
      seq("whether", $._expression),
      seq("rate", $._expression, "across", $._expression),
      seq("choose", $._expression, "between", $._expression),
    )),

    agent_declaration: ($) => seq("agent", field("name", $.identifier), $.block),
    agent_statement: ($) => unlessName(choice(
      seq("spawn", $.identifier, clause("with", commas($.named_argument))),
      seq(choice("share", "observe"), $._expression, "as", $._expression),
      seq("signal", $._expression, clause("with", $._expression)),
      seq("wait_for", $._expression, clause("timeout", $._expression), clause("as", $.identifier)),
    )),

    stream_block: ($) => seq(choice("stream", "socket"), $.block),
    server_statement: ($) => unlessName(choice(
      seq("expect", "body", "{", items($.field), "}"),
      seq("proxy", "to", $._expression),
      seq("send", $._expression, clause("as", $.text)),
    )),
    limit: ($) => choice(
      prec.dynamic(1, "private"),
      unlessName(seq("timeout", choice("none", $._expression))),
      unlessName(seq("rate_limit", choice("none", "unlimited", seq($._expression, "per", $.identifier)))),
    ),

    serve_block: ($) => seq("serve", "on", $._expression, $._clauses),
    routes_declaration: ($) => seq("routes", field("name", $.identifier), $._clauses),
    _clauses: ($) => indented($, choice($.route, $.section, seq(choice($.setting, $.limit), $._newline))),
    route: ($) => seq("route", $.text, clause("requires", "auth"), $.block),
    section: ($) => seq(choice(seq("host", $._expression), "describe"), $._clauses),
    setting: ($) => choice(
      seq(choice("max_body", "max_streams", "cors", "bind", "domain"), $._expression),
      seq(choice("errors", "auth"), "with", $._expression),
      seq(choice("about", "api", "version"), ":", $._expression),
      seq("docs", "off"),
      seq("redirect", "https"),
      seq("trust", "proxy", $._expression),
      seq("tls", "auto", optional($._expression)),
      seq("tls", "dns", $._expression),
      seq("tls", "cert", $._expression, "key", $._expression),
      seq("mount", $._expression, clause("at", $._expression)),
      seq("static", $._expression, repeat(seq(choice("from", "cache", "fallback"), $._expression))),
    ),

    // ---- Tokens ----

    _name: ($) => choice($.identifier, alias(choice(...SOFT_KEYWORDS), $.identifier)),
    identifier: () => /[\p{Alphabetic}_][\p{Alphabetic}\p{N}_]*/,
    boolean: () => choice("true", "false"),
    nothing: () => "nothing",
    comment: () => /--[^\r\n]*/,

    number: () => token(choice(
      /0[xXoObB][0-9a-fA-F_]+/,
      seq(DIGITS, clause(".", DIGITS), clause(/[eE][+-]?/, DIGITS), optional("d")),
    )),

    // A backslash that starts no escape is ordinary text.
    text: ($) => choice(
      seq('"', repeat(choice(quoted(/[^"\\\r\n]+|\\/), $.escape)), token.immediate('"')),
      seq("'", repeat(choice(quoted(/[^'\\\r\n]+|\\/), $.escape)), token.immediate("'")),
    ),
    escape: () => quoted(/\\([ntr\\"']|u[0-9a-fA-F]{4}|u\{[0-9a-fA-F]{1,6}\})/),

    template: ($) => seq("`", repeat(choice(quoted(/[^`{\\]+|\\/), alias($._template_escape, $.escape), $.hole)), "`"),
    _template_escape: () => quoted(/\\([ntr\\"'`{]|u[0-9a-fA-F]{4})/),
    hole: ($) => seq("{", $._expression, "}"),
  },
});

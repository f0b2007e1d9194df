; The capture names are Helix's. Neovim falls back on a name's first part. Of two patterns that match, the later wins.

; ---- Names ----

(identifier) @variable

(member_expression member: (identifier) @variable.other.member)
(of_expression member: (identifier) @variable.other.member)
(field name: (identifier) @variable.other.member)
(variant field: (identifier) @variable.other.member)
(question name: (identifier) @variable.other.member)

(parameter name: (identifier) @variable.parameter)
(lambda_parameters (identifier) @variable.parameter)
(named_argument name: (identifier) @variable.parameter)

(task_declaration name: (identifier) @function)
(call callee: (identifier) @function)
(call callee: (member_expression member: (identifier) @function))

(type_declaration name: (identifier) @type)
(enum_declaration name: (identifier) @type)
(agent_declaration name: (identifier) @type)
(parameter type: (identifier) @type)
(field type: (identifier) @type)
(variant name: (identifier) @constructor)
(use_statement alias: (identifier) @namespace)

; What a tool can touch should stand out from what it calls.
(capability (identifier) @type.builtin)

; ---- Literals ----

(comment) @comment
(number) @constant.numeric
(boolean) @constant.builtin.boolean
(nothing) @constant.builtin
[(text) (template)] @string
(escape) @constant.character.escape

; ---- Symbols ----

["+" "-" "*" "/" "//" "%" "**" "==" "!=" "<" "<=" ">" ">=" "=" "=>" "|>" "..."] @operator
["(" ")" "[" "]" "{" "}"] @punctuation.bracket
["," ":" "."] @punctuation.delimiter
(hole ["{" "}"] @punctuation.special)

; ---- Keywords. A soft keyword that is used as a name is an identifier, and matches none of these. ----

["intent" "require" "sandbox" "under"] @keyword.directive
["use" "export"] @keyword.control.import
["when" "then" "otherwise" "match" "is"] @keyword.control.conditional
["each" "while"] @keyword.control.repeat
["give" "stop"] @keyword.control.return
["try" "recover" "raise"] @keyword.control.exception
["and" "or" "not" "in" "of"] @keyword.operator
["let" "type" "enum"] @keyword.storage.type
"task" @keyword.function

["as" "be" "checkpoint" "for" "invariant" "log" "measure" "set" "show" "test" "to" "trace" "with"] @keyword

; The constructs that only upstream runs.
[
  "about" "across" "agent" "analyze" "api" "approve" "ask" "at" "auth" "auto" "between" "bind" "body" "cache" "cert"
  "choose" "confirm" "cors" "decide" "describe" "dns" "docs" "domain" "errors" "expect" "fallback" "from" "generate"
  "given" "host" "https" "judge" "key" "max_body" "max_streams" "mount" "none" "observe" "off" "on" "per" "private"
  "proxy" "rate" "rate_limit" "reason" "redirect" "requires" "route" "routes" "send" "serve" "share" "signal" "socket"
  "spawn" "static" "stream" "timeout" "tls" "trust" "unlimited" "version" "wait_for" "whether" "within"
] @keyword

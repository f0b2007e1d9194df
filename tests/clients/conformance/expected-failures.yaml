# The scenarios of MCP's conformance suite that the server does not pass, on either version of the protocol.
# `SCENARIO:CHECK` excuses one check, and the rest of that scenario must pass. An entry that starts to pass fails the run.
server:
  # The server offers tools only, and declares no other capability. So it has no resources,
  - resources-list
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  - resources-subscribe
  - resources-unsubscribe
  - sep-2164-resource-not-found
  - caching:sep-2549-resources-list-caching-hints
  - caching:sep-2549-resources-templates-list-caching-hints
  # no prompts,
  - prompts-list
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  - caching:sep-2549-prompts-list-caching-hints
  - input-required-result-non-tool-request
  # and nothing whose arguments a client could complete.
  - completion-complete

  # These need a tool that gives an image, a sound or a resource. A result's content is one text, so that all of it can be
  # masked, and marked as untrusted.
  - tools-call-image
  - tools-call-audio
  - tools-call-embedded-resource
  - tools-call-mixed-content

  # These need a tool that reports to the client while it runs. What a tool prints goes to the operator alone.
  - logging-set-level
  - tools-call-with-logging
  - tools-call-with-progress

  # These need a tool that asks the client for a model's answer, a person's answer or its roots. No tool can: the client
  # is the party that may have been fooled, and a person decides through a plan.
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  - input-required-result-basic-elicitation
  - input-required-result-basic-sampling
  - input-required-result-basic-list-roots
  - input-required-result-request-state
  - input-required-result-multiple-input-requests
  - input-required-result-multi-round
  - input-required-result-missing-input-response
  - input-required-result-result-type
  - input-required-result-tampered-state
  - input-required-result-capability-check
  - input-required-result-validate-input
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400

  # These need a tool with a given schema, which has `$anchor`, `if` or `x-mcp-header`. A tool's schema is derived from
  # its parameters, and never has those.
  - json-schema-2020-12
  - http-custom-header-server-validation

  # On 2025-11-25 these warn that the server gave no session id. That id is optional, and the server keeps no session.
  - server-sse-multiple-streams:server-sse-multiple-streams-session
  - server-sse-polling:server-sse-polling-session

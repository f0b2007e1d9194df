// Line ends and indentation, which a context-free grammar cannot describe.
//
// Each NEWLINE measures the next line that holds code. INDENT and DEDENT then follow from that width, and take no text.

#include <string.h>

#include "tree_sitter/alloc.h"
#include "tree_sitter/parser.h"

// In the order of `externals` in grammar.js. No rule uses the last, so it is valid only while all are: after an error.
enum Token { NEWLINE, INDENT, DEDENT, ERROR_RECOVERY };

enum {
    TAB_WIDTH = 4,
    // As many as fit in the state that tree-sitter keeps with each token.
    MAX_DEPTH = TREE_SITTER_SERIALIZATION_BUFFER_SIZE / sizeof(uint16_t) - 3,
};

typedef struct {
    uint16_t next_width;
    uint16_t depth;
    // The width of the top level, and then that of each open block.
    uint16_t widths[MAX_DEPTH + 1];
} Scanner;

static bool at_line_end(const TSLexer *lexer) {
    return lexer->lookahead == '\n' || lexer->lookahead == '\r' || lexer->eof(lexer);
}

static bool accept(TSLexer *lexer, int32_t character) {
    if (lexer->lookahead != character) {
        return false;
    }
    lexer->advance(lexer, false);
    return true;
}

static uint16_t read_margin(TSLexer *lexer) {
    uint32_t width = 0;
    while (lexer->lookahead == ' ' || lexer->lookahead == '\t') {
        width += lexer->lookahead == '\t' ? TAB_WIDTH : 1;
        lexer->advance(lexer, false);
    }
    return width < UINT16_MAX ? (uint16_t)width : UINT16_MAX;
}

// Blank lines and comments have no width of their own. The end of the file closes every block.
static uint16_t measure_next_line(TSLexer *lexer) {
    while (!lexer->eof(lexer)) {
        uint16_t width = read_margin(lexer);
        if (!at_line_end(lexer)) {
            bool is_comment = accept(lexer, '-') && accept(lexer, '-');
            if (!is_comment) {
                return width;
            }
        }
        while (!at_line_end(lexer)) {
            lexer->advance(lexer, false);
        }
        accept(lexer, '\r');
        accept(lexer, '\n');
    }
    return 0;
}

static bool scan_newline(Scanner *scanner, TSLexer *lexer) {
    while (lexer->lookahead == ' ' || lexer->lookahead == '\t') {
        lexer->advance(lexer, true);
    }
    if (!at_line_end(lexer)) {
        return false;
    }
    accept(lexer, '\r');
    accept(lexer, '\n');
    lexer->mark_end(lexer);
    scanner->next_width = measure_next_line(lexer);
    lexer->result_symbol = NEWLINE;
    return true;
}

bool tree_sitter_synsema_external_scanner_scan(void *payload, TSLexer *lexer, const bool *valid) {
    Scanner *scanner = payload;
    uint16_t open_width = scanner->widths[scanner->depth];

    if (valid[DEDENT] && scanner->next_width < open_width) {
        scanner->depth--;
        lexer->result_symbol = DEDENT;
        return true;
    }
    bool can_indent = valid[INDENT] && !valid[ERROR_RECOVERY] && scanner->depth < MAX_DEPTH;
    if (can_indent && scanner->next_width > open_width) {
        scanner->depth++;
        scanner->widths[scanner->depth] = scanner->next_width;
        lexer->result_symbol = INDENT;
        return true;
    }
    return valid[NEWLINE] && scan_newline(scanner, lexer);
}

unsigned tree_sitter_synsema_external_scanner_serialize(void *payload, char *buffer) {
    const Scanner *scanner = payload;
    size_t unused = (MAX_DEPTH - scanner->depth) * sizeof(uint16_t);
    size_t length = sizeof(Scanner) - unused;
    memcpy(buffer, scanner, length);
    return (unsigned)length;
}

void tree_sitter_synsema_external_scanner_deserialize(void *payload, const char *buffer, unsigned length) {
    Scanner *scanner = payload;
    scanner->next_width = 0;
    scanner->depth = 0;
    if (length > 0) {
        memcpy(scanner, buffer, length);
    }
}

void *tree_sitter_synsema_external_scanner_create(void) {
    return ts_calloc(1, sizeof(Scanner));
}

void tree_sitter_synsema_external_scanner_destroy(void *payload) {
    ts_free(payload);
}

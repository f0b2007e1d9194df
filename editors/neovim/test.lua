-- Edits a tool in a real Neovim, with our set-up file and the `synsema` on the PATH.
-- .ci/neovim runs it, with the tree-sitter grammar installed.

local PATIENCE_MS = 60000

dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), "synsema.lua"))

local function wait_for(what, find)
  local found
  vim.wait(PATIENCE_MS, function()
    found = find()
    return found ~= nil and found ~= false
  end)
  return assert(found, "gave up waiting for " .. what)
end

local function assert_equal(actual, expected)
  assert(vim.deep_equal(actual, expected), ("got %s, not %s"):format(vim.inspect(actual), vim.inspect(expected)))
end

local function lines_of(buffer)
  return vim.api.nvim_buf_get_lines(buffer, 0, -1, true)
end

local function step(name, run)
  run()
  io.write("ok: ", name, "\n")
end

-- Neovim removes its temporary folder as it exits.
local project = vim.fs.joinpath(vim.fn.tempname(), "my shop")
local tool = vim.fs.joinpath(project, ".lampson/tools/ping.syn")
vim.env.SYNSEMA_STATE_DIR = vim.fn.tempname()
vim.fn.mkdir(vim.fs.dirname(tool), "p")
vim.fn.writefile({
  'intent: "Says whether the café is open 🥐."',
  "",
  "export task ping()",
  '    require net("status.example")',
  '    give http_get("https://status.example/").body',
}, tool)
vim.cmd.edit(vim.fn.fnameescape(tool))

step("the grammar colours a capability", function()
  vim.treesitter.get_parser():parse()
  local captures = vim.treesitter.get_captures_at_pos(0, 3, 12)
  assert_equal(captures[#captures].capture, "type.builtin")
end)

step("a hidden require is marked on its own line", function()
  local hidden = wait_for("the diagnostic", function()
    return vim.iter(vim.diagnostic.get(0)):find(function(diagnostic)
      return diagnostic.code == "hidden-require"
    end)
  end)
  assert_equal({ hidden.lnum, hidden.col, hidden.severity }, { 3, 4, vim.diagnostic.severity.ERROR })
end)

step("its fix moves it to the header", function()
  vim.api.nvim_win_set_cursor(0, { 4, 4 })
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title:lower():find("^move") ~= nil
    end,
  })
  wait_for("the diagnostics to clear", function()
    return #vim.diagnostic.get(0) == 0
  end)
  assert_equal(lines_of(0), {
    'intent: "Says whether the café is open 🥐."',
    'require net("status.example")',
    "",
    "export task ping()",
    '    give http_get("https://status.example/").body',
  })
end)

step("the code lens opens the hash that `synsema manifest` prints", function()
  vim.cmd("silent write")
  local hash = vim.json.decode(vim.system({ "synsema", "manifest", tool }):wait().stdout).hash
  local lens = wait_for("the code lens", function()
    return vim.iter(vim.lsp.codelens.get({ bufnr = 0 })):find(function(found)
      return found.lens.command.title:find(hash:sub(1, 12), 1, true) ~= nil
    end)
  end).lens
  vim.api.nvim_win_set_cursor(0, { lens.range.start.line + 1, 0 })
  vim.lsp.codelens.run()
  local window = wait_for("the approval's window", function()
    return vim.b.lsp_floating_preview
  end)
  local shown = lines_of(vim.api.nvim_win_get_buf(window))
  assert_equal({ shown[1], shown[2], shown[#shown] }, { "ping: new", "Hash: " .. hash, "  net(status.example)" })
end)

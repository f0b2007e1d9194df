-- Synsema for Neovim 0.12. Copy this file to ~/.config/nvim/plugin/.

vim.filetype.add({ extension = { syn = "synsema" } })

vim.api.nvim_create_autocmd("FileType", {
  group = vim.api.nvim_create_augroup("synsema", {}),
  pattern = "synsema",
  callback = function()
    vim.opt_local.comments = ":--"
    vim.opt_local.commentstring = "-- %s"
    vim.opt_local.expandtab = true
    vim.opt_local.shiftwidth = 4
    vim.opt_local.softtabstop = 4
    -- The grammar is optional: without it, the colours come from the server alone.
    if vim.treesitter.language.add("synsema") then
      vim.treesitter.start()
    end
  end,
})

-- What the code lens on a tool's header runs. It only shows: approving is `synsema tools approve`.
local function show_approval(command)
  local tool = command.arguments[1]
  local lines = { tool.name .. ": " .. tool.state }
  -- JSON's null arrives as `vim.NIL`, which is not false.
  if type(tool.hash) == "string" then
    table.insert(lines, "Hash: " .. tool.hash)
  end
  if type(tool.digest) == "string" then
    table.insert(lines, "Toolbox digest: " .. tool.digest)
  end
  table.insert(lines, #tool.ceiling == 0 and "Can touch: nothing" or "Can touch:")
  for _, grant in ipairs(tool.ceiling) do
    table.insert(lines, "  " .. grant)
  end
  vim.lsp.util.open_floating_preview(lines, "", { focus_id = command.command })
end

vim.lsp.config("synsema", {
  cmd = { "synsema", "lsp" },
  filetypes = { "synsema" },
  root_markers = { ".lampson", ".git" },
  commands = { ["synsema.showApproval"] = show_approval },
  -- Off by default on Linux. With it, a module that an agent edits on disk updates its open importers.
  capabilities = { workspace = { didChangeWatchedFiles = { dynamicRegistration = true } } },
  on_attach = function(_, buffer)
    vim.lsp.codelens.enable(true, { bufnr = buffer })
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end,
})
vim.lsp.enable("synsema")

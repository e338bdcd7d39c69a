-- Uses the language server on the open buffer, and writes what Neovim saw to seen.txt.
local seen = {}
local config = { name = "oxcl", cmd = { os.getenv("OXCL"), "lsp" }, root_dir = vim.fn.getcwd() }
if vim.lsp.start then
  vim.lsp.start(config)
else
  vim.lsp.buf_attach_client(0, vim.lsp.start_client(config))
end

local function wait_for(condition)
  assert(vim.wait(60000, condition, 10), "the server did not answer")
end

-- Puts the cursor at the start of `pattern`'s match, and asks there.
local function ask(method, pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern) > 0)
  local client = (vim.lsp.get_clients or vim.lsp.get_active_clients)()[1]
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  params.range = { start = params.position, ["end"] = params.position }
  return vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 60000)[client.id].result, client
end

wait_for(function() return #vim.diagnostic.get(0) > 0 end)
local error = vim.diagnostic.get(0)[1]
local underlined = vim.fn.getline(error.lnum + 1):sub(error.col + 1, error.end_col)
table.insert(seen, "diagnostic: " .. underlined .. ": " .. vim.split(error.message, "\n")[1])

local actions, client = ask("codeAction", "lenght")
vim.lsp.util.apply_workspace_edit(actions[1].edit, client.offset_encoding)
wait_for(function() return #vim.diagnostic.get(0) == 0 end)
table.insert(seen, "diagnostics after the fix: " .. #vim.diagnostic.get(0))

local labels = vim.tbl_map(function(item) return item.label end, ask("completion", [[->\zsmass]]).items)
table.insert(seen, "completion: " .. table.concat(labels, " "))

table.insert(seen, "hover: " .. vim.split(ask("hover", "length").contents.value, "\n")[2])

vim.fn.search([[->\zsspeed]])
vim.lsp.buf.definition()
wait_for(function() return vim.fn.line(".") == 1 end)
table.insert(seen, "definition: " .. vim.fn.getline("."):sub(vim.fn.col(".")))

vim.fn.writefile(seen, "seen.txt")

-- A tool's chores: parse a query into a map, merge it with defaults, clean it and write a reply.
local DEFAULTS = { lang = "en", limit = "20", sort = "date", token = "" }

local function parse_query(query)
  local fields = {}
  for pair in query:gmatch("[^&]+") do
    local name, value = pair:match("^%s*(.-)%s*=(.*)$")
    fields[name:lower()] = value:gsub("%+", " ")
  end
  return fields
end

local function answer(query)
  local options, names, lines = {}, {}, {}
  for name, value in pairs(DEFAULTS) do options[name] = value end
  for name, value in pairs(parse_query(query)) do options[name] = value end
  options.token = nil
  for name in pairs(options) do names[#names + 1] = name end
  table.sort(names)
  for _, name in ipairs(names) do
    lines[#lines + 1] = name .. ": " .. options[name]
  end
  lines[#lines + 1] = "next: " .. tonumber(options.page or "0") + tonumber(options.limit)
  return table.concat(lines, "\n")
end

local function main(calls)
  local total = 0
  for i = 0, calls - 1 do
    local query = "Q=green+tea+%d& Page=%d&limit=%d&token=t%d&City =San+Jose"
    local reply = answer(query:format(i, i % 40, i % 90 + 10, i * 7919))
    total = (total * 31 + #reply) % 1000000007
  end
  return total
end

local SIZE = tonumber(arg[1]) or 45000
print(main(SIZE))

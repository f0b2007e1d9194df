-- Text: write a report line by line, split it back into fields and build a reply from them.
local CITIES = { "Lisbon", "Quito", "Osaka", "Nairobi", "Montevideo", "Oslo", "Hanoi" }

local function split(s, separator)
  local out, from = {}, 1
  while true do
    local at = s:find(separator, from, true)
    if not at then break end
    out[#out + 1] = s:sub(from, at - 1)
    from = at + #separator
  end
  out[#out + 1] = s:sub(from)
  return out
end

local function write_report(batch)
  local lines = {}
  for i = 0, 199 do
    local id = batch * 200 + i
    lines[#lines + 1] =
      string.format("P-%d;%s;%d g;user%d@shop.example", id, CITIES[id % 7 + 1], id * 37 % 1000, id % 97)
  end
  return table.concat(lines, "\n")
end

local function write_reply(report)
  local parts = {}
  for _, line in ipairs(split(report, "\n")) do
    local fields = split(line, ";")
    local entry = fields[2]:upper() .. ": " .. fields[1]:sub(3)
    if fields[4]:sub(1, 5) == "user1" then
      entry = entry .. " (" .. fields[3] .. ")"
    end
    parts[#parts + 1] = entry
  end
  return table.concat(parts, ", ")
end

local function main(batches)
  local total = 0
  for batch = 0, batches - 1 do
    total = (total * 31 + #write_reply(write_report(batch))) % 1000000007
  end
  return total
end

local SIZE = tonumber(arg[1]) or 900
print(main(SIZE))

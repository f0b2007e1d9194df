-- One character at a time: make a slug by slicing, and count digits by indexing.
local function slug(title)
  local out = {}
  for i = 1, #title do
    local c = title:sub(i, i)
    if ("abcdefghijklmnopqrstuvwxyz0123456789"):find(c, 1, true) then
      out[#out + 1] = c
    elseif c == " " then
      out[#out + 1] = "-"
    end
  end
  return table.concat(out)
end

local function count_digits(line)
  local found = 0
  for i = 1, #line do
    local c = line:sub(i, i)
    if c >= "0" and c <= "9" then found = found + 1 end
  end
  return found
end

local function main(rounds)
  local total = 0
  for r = 0, rounds - 1 do
    local title = "order " .. r .. ": two boxes of green tea (500 g), for delivery on day " .. r % 365 .. "!"
    total = total + #slug(title) * count_digits(title)
  end
  return total
end

local SIZE = tonumber(arg[1]) or 20000
print(main(SIZE))

-- Errors: validate orders inside `try`, where one in three is refused two calls down.
local function checked(quantity)
  if quantity == 0 then error("the quantity is missing", 0) end
  if quantity > 8 then error("only 8 are in stock, not " .. quantity, 0) end
  return quantity
end

local function price(quantity, cents)
  return checked(quantity) * cents + 250
end

local function main(batches)
  local total, seed = 0, 1
  for _ = 1, batches do
    for _ = 1, 1000 do
      seed = seed * 48271 % 2147483647
      local ok, result = pcall(price, seed % 12, seed % 997)
      total = total + (ok and result or #result)
    end
  end
  return total
end

local SIZE = tonumber(arg[1]) or 1800
print(main(SIZE))

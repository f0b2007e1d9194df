-- Default and named arguments: quote a parcel in four ways. Lua passes nil for those left out.
local function quote(grams, zone, express, discount)
  zone, discount = zone or 1, discount or 0
  local cents = 300 + grams * zone
  if express then cents = cents * 2 end
  return cents - discount
end

local function main(rounds)
  local total = 0
  for r = 0, rounds - 1 do
    for grams = 0, 999 do
      total = total + quote(grams) + quote(grams, 3)
      total = total + quote(grams, nil, true) + quote(grams, 2, nil, r % 50)
    end
  end
  return total
end

local SIZE = tonumber(arg[1]) or 1800
print(main(SIZE))

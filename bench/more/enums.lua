-- Enums: make a day of account events, then apply each with `match`.
local INTEREST, AUDIT = { kind = "interest" }, { kind = "audit" }

local function event_for(seed)
  local choice = seed % 4
  if choice == 0 then return { kind = "deposit", cents = seed % 5000 } end
  if choice == 1 then return { kind = "transfer", cents = seed % 3000, fee = seed % 7 } end
  if choice == 2 then return INTEREST end
  return AUDIT
end

local function settle(balance, event)
  local kind = event.kind
  if kind == "deposit" then return balance + event.cents end
  if kind == "transfer" and event.cents + event.fee <= balance then return balance - event.cents - event.fee end
  if kind == "interest" then return balance + balance % 100 end
  return balance
end

local function main(days)
  local balance, seed = 0, 1
  for _ = 1, days do
    local events = {}
    for _ = 1, 1000 do
      seed = seed * 48271 % 2147483647
      events[#events + 1] = event_for(seed)
    end
    for _, event in ipairs(events) do
      balance = settle(balance, event)
    end
  end
  return balance
end

local SIZE = tonumber(arg[1]) or 1800
print(main(SIZE))

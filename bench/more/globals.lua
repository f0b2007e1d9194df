-- Globals: tasks that share a seed, a queue and counters at the top of the file.
local seed, queue, buckets = 1, {}, {}
local stats = { seen = 0, largest = 0 }
for i = 1, 16 do buckets[i] = 0 end

local function next_number()
  seed = seed * 48271 % 2147483647
  return seed % 1000
end

local function record(amount)
  queue[#queue + 1] = amount
  buckets[amount % 16 + 1] = buckets[amount % 16 + 1] + 1
  stats.seen = stats.seen + 1
  if amount > stats.largest then stats.largest = amount end
end

local function main(rounds)
  local total = 0
  for r = 0, rounds - 1 do
    queue = {}
    for _ = 1, 1000 do record(next_number()) end
    total = total + queue[r % 1000 + 1] + buckets[r % 16 + 1]
  end
  return total + stats.seen + stats.largest
end

local SIZE = tonumber(arg[1]) or 3500
print(main(SIZE))

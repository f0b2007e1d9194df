-- Word counting: a few common words and a long tail, about 4,000 distinct keys.
local SYLLABLES =
  { "Ka", "lo", "mi", "ren", "Tu", "sha", "vel", "o", "pri", "dan", "e", "Zor", "qui", "bas", "nu", "thy" }

local function make_lines()
  local vocabulary = {}
  for _, a in ipairs(SYLLABLES) do
    for _, b in ipairs(SYLLABLES) do
      for _, c in ipairs(SYLLABLES) do vocabulary[#vocabulary + 1] = a .. b .. c end
    end
  end
  local lines, seed = {}, 7
  for i = 1, 2000 do
    local words = {}
    for j = 0, 11 do
      seed = seed * 48271 % 2147483647
      words[j + 1] = vocabulary[seed % (j % 2 == 0 and 61 or 4093) + 1]
    end
    lines[i] = table.concat(words, " ")
  end
  return lines
end

local function count_words(lines)
  local counts = {}
  for _, line in ipairs(lines) do
    for word in line:lower():gmatch("[^ ]+") do
      counts[word] = (counts[word] or 0) + 1
    end
  end
  return counts
end

local function main(rounds)
  local lines = make_lines()
  local total = 0
  for r = 0, rounds - 1 do
    for word, n in pairs(count_words(lines)) do
      total = (total + n * (n + r) * #word) % 1000000007
    end
  end
  return total
end

local SIZE = tonumber(arg[1]) or 110
print(main(SIZE))

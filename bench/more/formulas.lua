-- A tree of enum values: build a formula once, then evaluate it again and again with `match`.
local INPUT = { kind = "input" }

local function build(depth, seed)
  if depth == 0 then
    if seed % 3 == 0 then return INPUT end
    return { kind = "constant", value = seed % 10 }
  end
  local left = build(depth - 1, seed * 7 % 1009)
  local choice = seed % 5
  if choice == 0 then return { kind = "negation", operand = left } end
  if choice == 1 then return { kind = "product", left = left, right = build(depth - 1, seed * 11 % 1009) } end
  return { kind = "total", left = left, right = build(depth - 1, seed * 13 % 1009) }
end

local function evaluate(formula, x)
  local kind = formula.kind
  if kind == "constant" then return formula.value end
  if kind == "input" then return x end
  if kind == "negation" then return 10007 - evaluate(formula.operand, x) end
  if kind == "total" then return (evaluate(formula.left, x) + evaluate(formula.right, x)) % 10007 end
  if kind == "product" then return evaluate(formula.left, x) * evaluate(formula.right, x) % 10007 end
end

local function main(rounds)
  local formula = build(14, 2)
  local checksum = 0
  for x = 0, rounds - 1 do
    checksum = (checksum * 31 + evaluate(formula, x)) % 1000000007
  end
  return checksum
end

local SIZE = tonumber(arg[1]) or 600
print(main(SIZE))

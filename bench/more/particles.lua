-- A list of records of floats: let particles fall and bounce, changing each through its index.
local function step(particles, dt)
  for i = 1, #particles do
    local particle = particles[i]
    particle.vy = particle.vy - 9.8 * dt
    particle.x = particle.x + particle.vx * dt
    particle.y = particle.y + particle.vy * dt
    if particle.y < 0.0 then
      particle.y = -particle.y
      particle.vy = particle.vy * -0.9
    end
  end
end

local function main(steps)
  local particles = {}
  for i = 0, 999 do particles[i + 1] = { x = 0.0, y = 1.0 + i, vx = 0.5 * i, vy = 0.0 } end
  for _ = 1, steps do step(particles, 0.01) end
  local total = 0.0
  for _, particle in ipairs(particles) do total = total + particle.x + particle.y end
  return math.floor(total)
end

local SIZE = tonumber(arg[1]) or 2500
print(main(SIZE))

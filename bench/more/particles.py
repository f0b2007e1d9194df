"""A list of records of floats: let particles fall and bounce, changing each through its index."""

import math
import sys


def step(particles: list[dict[str, float]], dt: float) -> None:
    for particle in particles:
        particle["vy"] = particle["vy"] - 9.8 * dt
        particle["x"] = particle["x"] + particle["vx"] * dt
        particle["y"] = particle["y"] + particle["vy"] * dt
        if particle["y"] < 0.0:
            particle["y"] = -particle["y"]
            particle["vy"] = particle["vy"] * -0.9


def main(steps: int) -> int:
    particles = [{"x": 0.0, "y": 1.0 + i, "vx": 0.5 * i, "vy": 0.0} for i in range(1000)]
    for _ in range(steps):
        step(particles, 0.01)
    total = 0.0
    for particle in particles:
        total = total + particle["x"] + particle["y"]
    return math.floor(total)


SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 2500
print(main(SIZE))

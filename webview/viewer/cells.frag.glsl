#version 300 es
precision highp float;
precision highp int;

// With side 1, eight cells a byte. Otherwise one byte of density for each square of side x side cells.
uniform highp usampler2D frame;
uniform ivec2 frameCorner;  // in cells
uniform int side;

uniform ivec2 boardSize;
uniform vec2 viewCorner;  // in cells
uniform float pixelsPerCell;
uniform float canvasHeight;
uniform vec3 outsideColour, deadColour, aliveColour, lineColour;

out vec4 colour;

float fullness(ivec2 cell) {
  ivec2 within = min(cell, boardSize - 1) - frameCorner;
  ivec2 texel = side == 1 ? ivec2(within.x >> 3, within.y) : within / side;
  if (any(lessThan(within, ivec2(0))) || any(greaterThanEqual(texel, textureSize(frame, 0)))) return 0.0;
  uint value = texelFetch(frame, texel, 0).r;
  if (side == 1) return float((value >> uint(within.x & 7)) & 1u);
  // A lone glider on a huge board should still show.
  return value == 0u ? 0.0 : 0.25 + 0.75 * sqrt(float(value) / 255.0);
}

void main() {
  float pixel = 1.0 / pixelsPerCell;
  vec2 middle = viewCorner + vec2(gl_FragCoord.x, canvasHeight - gl_FragCoord.y) * pixel;
  vec2 beyond = max(-middle, middle - vec2(boardSize)) * pixelsPerCell;
  if (max(beyond.x, beyond.y) >= 0.0) {
    colour = vec4(max(beyond.x, beyond.y) < 1.0 ? lineColour : outsideColour, 1.0);
    return;
  }

  // A pixel that straddles cells mixes them by area, so cells look equal at any zoom.
  vec2 start = max(middle - 0.5 * pixel, 0.0);
  ivec2 cell = ivec2(start) / side * side;
  vec2 share = clamp((start + pixel - vec2(cell + side)) * pixelsPerCell, 0.0, 1.0);
  float alive = mix(mix(fullness(cell), fullness(cell + ivec2(side, 0)), share.x),
                    mix(fullness(cell + ivec2(0, side)), fullness(cell + side), share.x), share.y);
  vec3 mixed = mix(deadColour, aliveColour, alive);

  vec2 fromLine = fract(middle) * pixelsPerCell;
  float line = min(fromLine.x, fromLine.y) < 1.0 ? smoothstep(7.0, 16.0, pixelsPerCell) : 0.0;
  colour = vec4(mix(mixed, mix(deadColour, lineColour, 0.4), line), 1.0);
}

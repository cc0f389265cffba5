// painter.ts puts the version first, and defines those of SHARP, LINES, AGES and WRONG that the picture needs.
precision highp float;

// A texel is a cell or a square of cells. planes.ts says what each plane holds.
uniform sampler2D fullnessPlane, agesPlane, wrongPlane;
uniform vec2 frameSize;  // in texels
uniform float pixelsPerTexel, lineStrength;
uniform vec3 deadColour, aliveColour, lineColour, youngColour, grownColour, wrongColour;

in vec2 place;  // from 0 to 1 across the frame
out vec4 colour;

void main() {
  vec2 at = place;
#ifdef SHARP
  // Filtering is squeezed into the one pixel that straddles two texels, so cells look sharp and equal at any zoom.
  vec2 texel = place * frameSize, seam = floor(texel + 0.5);
  at = (seam + clamp((texel - seam) * pixelsPerTexel, -0.5, 0.5)) / frameSize;
#endif
  float fullness = textureLod(fullnessPlane, at, 0.0).r;

  vec3 live = aliveColour;
#ifdef AGES
  float age = 2.0 * textureLod(agesPlane, at, 0.0).r / max(fullness, 0.004);
  live = mix(mix(youngColour, grownColour, min(age, 1.0)), aliveColour, clamp(age - 1.0, 0.0, 1.0));
#endif
  vec3 mixed = mix(deadColour, live, fullness);
#ifdef WRONG
  // The right cells fade, and a wrong one is darker where the kernel left it dead.
  float wrong = min(1.0, 2.0 * textureLod(wrongPlane, at, 0.0).r);
  mixed = mix(mix(deadColour, mixed, 0.45), mix(deadColour, wrongColour, 0.7 + 0.3 * fullness), wrong);
#endif
#ifdef LINES
  vec2 fromLine = fract(texel) * pixelsPerTexel;
  mixed = mix(mixed, mix(deadColour, lineColour, 0.25), min(fromLine.x, fromLine.y) < 1.0 ? lineStrength : 0.0);
#endif
  colour = vec4(mixed, 1.0);
}

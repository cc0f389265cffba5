#version 300 es
precision highp float;

// A texel is a cell or a square of cells. planes.ts says what each plane holds.
uniform sampler2D fullnessPlane, agesPlane, wrongPlane;
uniform bool hasAges, hasWrong;
uniform vec2 frameSize;  // in texels

// In pixels from the top left of the canvas.
uniform vec2 frameCorner;
uniform vec4 boardEdges;
uniform float pixelsPerTexel, canvasHeight;

uniform float lineStrength;
uniform vec3 outsideColour, deadColour, aliveColour, lineColour, youngColour, grownColour, wrongColour;

out vec4 colour;

void main() {
  vec2 pixel = vec2(gl_FragCoord.x, canvasHeight - gl_FragCoord.y);
  vec2 texel = (pixel - frameCorner) / pixelsPerTexel;

  // Filtering is squeezed into the one pixel that straddles two texels, so cells look sharp and equal at any zoom.
  vec2 seam = floor(texel + 0.5);
  vec2 at = (seam + clamp((texel - seam) * max(pixelsPerTexel, 1.0), -0.5, 0.5)) / max(frameSize, 1.0);
  float inFrame = float(all(greaterThanEqual(texel, vec2(0.0))) && all(lessThan(texel, frameSize)));
  float fullness = textureLod(fullnessPlane, at, 0.0).r * inFrame;

  vec3 live = aliveColour;
  if (hasAges) {
    float age = 2.0 * textureLod(agesPlane, at, 0.0).r / max(fullness, 0.004);
    live = mix(mix(youngColour, grownColour, min(age, 1.0)), aliveColour, clamp(age - 1.0, 0.0, 1.0));
  }
  vec3 mixed = mix(deadColour, live, fullness);
  if (hasWrong) {
    // The right cells fade, and a wrong one is darker where the kernel left it dead.
    float wrong = min(1.0, 2.0 * textureLod(wrongPlane, at, 0.0).r) * inFrame;
    mixed = mix(mix(deadColour, mixed, 0.45), mix(deadColour, wrongColour, 0.7 + 0.3 * fullness), wrong);
  }

  vec2 fromLine = fract(texel) * pixelsPerTexel;
  mixed = mix(mixed, mix(deadColour, lineColour, 0.25), min(fromLine.x, fromLine.y) < 1.0 ? lineStrength : 0.0);

  vec2 beyond = max(boardEdges.xy - pixel, pixel - boardEdges.zw);
  float outside = max(beyond.x, beyond.y);
  colour = vec4(outside < 0.0 ? mixed : outside < 1.0 ? lineColour : outsideColour, 1.0);
}

// The frame's rectangle, as a strip of two triangles.
uniform vec4 frameEdges;  // left, top, right and bottom, in clip space
out vec2 place;

void main() {
  place = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  gl_Position = vec4(mix(frameEdges.xy, frameEdges.zw, place), 0.0, 1.0);
}

"""Draw a scene offscreen, with no GPU or display."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

import numpy as np
import panda3d.core as panda
from scipy.ndimage import gaussian_filter

from gaze_kedro.flight.rendering import meshes
from gaze_kedro.flight.rendering.meshes import Mesh
from gaze_kedro.flight.rules import FIELD_OF_VIEW, FRAME_SIZE, Pose
from gaze_kedro.flight.world.recipes import Recipe
from gaze_kedro.flight.world.scenes import CEILING, build_scene

# Objects are merged within squares of this side, so that whole squares out of view are skipped.
_CHUNK_METRES = 24
_TEXTURE_SIZE = 128
_VEILS, _FOG = (0, 5, 11, 18, 26, 36, 50, 80), (0.78, 0.8, 0.83)
# Per texture: the grain along its two axes, in texels, and its contrast.
_GRAINS = {
    "ground": (1.2, 1.2, 0.09),
    "bark": (9, 1.2, 0.14),
    "leaves": (3, 3, 0.14),
    "paint": (12, 12, 0.02),
}
_VERTEX = np.dtype([("point", "f4", 3), ("colour", "u1", 4), ("uv", "f4", 2)])


class Camera:
    def __init__(self, recipe: Recipe) -> None:
        scene, look = build_scene(recipe), recipe.look
        self._root = panda.NodePath("scene")
        for order, mesh in enumerate(meshes.ground(look)):
            # Painted first and in order, so the road never fights the grass for depth.
            layer = _attach([mesh], self._root)
            layer.set_bin("background", order)
            layer.set_depth_test(False)
            layer.set_depth_write(False)
        _attach(meshes.objects(scene), self._root)
        self._truck = _attach(meshes.truck(look), self._root)

        lens = panda.PerspectiveLens()
        lens.set_fov(np.degrees(FIELD_OF_VIEW), np.degrees(FIELD_OF_VIEW))
        lens.set_near_far(0.3, 500)
        self._eye = self._root.attach_new_node(panda.Camera("eye", lens))
        self._sky = (*look.sky, 1)
        self._fog = self._root.attach_new_node("fog")
        if look.fog:
            _hang_veils(self._fog, look.fog)

    def frame(self, pose: Pose, truck: np.ndarray, truck_heading: float) -> np.ndarray:
        """RGB, top row first."""
        self._eye.set_pos_hpr(tuple(pose.position), (-np.degrees(pose.heading), 0, 0))
        self._truck.set_pos_hpr((truck[0], truck[1], 0), (-np.degrees(truck_heading), 0, 0))
        self._fog.set_pos_hpr((*pose.position[:2], 0), self._eye.get_hpr())
        buffer, region, image = _screen()
        buffer.set_clear_color(self._sky)
        region.set_camera(self._eye)
        buffer.get_engine().render_frame()
        padded = np.frombuffer(image.get_ram_image(), np.uint8).reshape(image.y_size, -1, 4)
        bgra = padded[:FRAME_SIZE, :FRAME_SIZE]
        return np.stack([bgra[::-1, :, channel] for channel in (2, 1, 0)], axis=-1)


@cache
def camera_for(recipe: Recipe) -> Camera:
    """One camera per scene and process serves any number of flights."""
    return Camera(recipe)


def _hang_veils(parent: panda.NodePath, half_distance: float) -> None:
    """The software renderer has no fog, so translucent sheets stand across the view."""
    for order, (near, far) in enumerate(reversed(list(pairwise(_VEILS)))):
        card, distance = panda.CardMaker("veil"), (near + far) / 2
        card.set_frame(-1.1 * distance, 1.1 * distance, 0, 1.1 * distance + CEILING)
        veil = parent.attach_new_node(card.generate())
        veil.set_y(distance)
        veil.set_color(*_FOG, 1 - 0.5 ** ((far - near) / half_distance))
        veil.set_transparency(panda.TransparencyAttrib.M_alpha)
        veil.set_depth_write(False)
        veil.set_bin("fixed", order)


@cache
def _screen() -> tuple[panda.GraphicsOutput, panda.DisplayRegion, panda.Texture]:
    panda.load_prc_file_data("", "notify-level error")
    pipes = panda.GraphicsPipeSelection.get_global_ptr()
    buffer = panda.GraphicsEngine.get_global_ptr().make_output(
        pipes.make_pipe("TinyOffscreenGraphicsPipe", "p3tinydisplay"),
        "camera",
        0,
        panda.FrameBufferProperties.get_default(),
        panda.WindowProperties.size(FRAME_SIZE, FRAME_SIZE),
        panda.GraphicsPipe.BF_refuse_window,
    )
    image = panda.Texture()
    buffer.add_render_texture(image, panda.GraphicsOutput.RTM_copy_ram)
    return buffer, buffer.make_display_region(), image


@cache
def _texture(name: str) -> panda.Texture:
    """Grey noise that tiles; the vertex colours tint it."""
    *grain, contrast = _GRAINS[name]
    noise = np.random.RandomState(0).standard_normal((_TEXTURE_SIZE, _TEXTURE_SIZE))
    layers = (gaussian_filter(noise, np.multiply(grain, scale), mode="wrap") for scale in (1, 5))
    pattern = sum(layer / layer.std() for layer in layers) / np.sqrt(2)
    grey = (255 * np.clip(1 - contrast * (1.3 - pattern), 0, 1)).astype(np.uint8)
    texture = panda.Texture(name)
    texture.setup_2d_texture(*grey.shape, panda.Texture.T_unsigned_byte, panda.Texture.F_rgb)
    texture.set_ram_image(np.repeat(grey, 3).tobytes())
    texture.set_minfilter(panda.SamplerState.FT_nearest_mipmap_nearest)
    texture.set_magfilter(panda.SamplerState.FT_nearest)
    return texture


def _attach(shapes: Iterable[Mesh], parent: panda.NodePath) -> panda.NodePath:
    chunks = defaultdict(list)
    for mesh in shapes:
        chunks[mesh.texture, *(mesh.points[0, 0, :2] // _CHUNK_METRES)].append(mesh)
    group = parent.attach_new_node("group")
    for (texture, *_), members in chunks.items():
        node = panda.GeomNode("chunk")
        node.add_geom(_merged(members), panda.RenderState.make(panda.ColorAttrib.make_vertex()))
        group.attach_new_node(node).set_texture(_texture(texture))
    return group


def _merged(shapes: list[Mesh]) -> panda.Geom:
    vertices, triangles, count = [], [], 0
    for mesh in shapes:
        grid = np.zeros(mesh.points.shape[:2], _VERTEX)
        grid["point"], grid["uv"], grid["colour"] = mesh.points, mesh.uv, 255
        grid["colour"][..., :3] = 255 * np.clip(mesh.colours, 0, 1)
        index = count + np.arange(grid.size).reshape(grid.shape)
        a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
        for corners, edge in (((a, c, b), mesh.points[:-1]), ((a, d, c), mesh.points[1:])):
            has_area = np.abs(np.diff(edge, axis=1)).sum(axis=-1) > 1e-9
            triangles.append(np.stack(corners, axis=-1)[has_area])
        vertices.append(grid.ravel())
        count += grid.size
    data = panda.GeomVertexData("mesh", panda.GeomVertexFormat.get_v3c4t2(), panda.Geom.UH_static)
    data.modify_array(0).modify_handle().copy_data_from(np.concatenate(vertices).tobytes())
    faces = panda.GeomTriangles(panda.Geom.UH_static)
    indices = np.concatenate(triangles).astype(np.uint16)
    faces.modify_vertices().modify_handle().copy_data_from(indices.tobytes())
    geom = panda.Geom(data)
    geom.add_primitive(faces)
    return geom

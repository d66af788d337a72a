"""Scenes with faces in known places, and videos of them."""

from fractions import Fraction

import av
from PIL import Image

from lvqflow.vision.synthetic_faces import render_face


def portrait(person=0, label="joy", size=(320, 245)):
    """A synthetic face, and its eyes."""
    image, eyes = render_face(0, person, 0, label, list(size))
    return image.convert("L"), eyes


def group(*placed, size=(800, 400)):
    """Each is an image and its top left corner."""
    scene = Image.new("L", size, 128)
    for image, corner in placed:
        scene.paste(image, corner)
    return scene


def write_video(path, images, rate, rotation=0, codec="mpeg4", pixel_shape=1, matrix=None):
    with av.open(str(path), "w") as video:
        stream = video.add_stream(codec, rate=rate, bit_rate=4_000_000)
        stream.codec_context.width, stream.codec_context.height = images[0].size
        stream.codec_context.sample_aspect_ratio = Fraction(pixel_shape)
        if rotation:
            stream.set_display_rotation(rotation)
        if matrix:
            stream.set_display_matrix(matrix)
        for number, image in enumerate(images):
            frame = av.VideoFrame.from_image(image.convert("RGB"))
            frame.pts, frame.time_base = number, Fraction(1, rate)
            video.mux(stream.encode(frame))
        video.mux(stream.encode())

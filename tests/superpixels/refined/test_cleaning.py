from skinrepro.data.phantoms import phantom
from skinrepro.superpixels.refined.cleaning import clean


def test_it_takes_out_corners_and_hair():
    plain = phantom(3, (256, 192), features=()).image
    marked = phantom(3, (256, 192), features=("hair", "vignette")).image

    def much_darker_than_plain(image):
        return (image.astype(int) - plain < -70).sum()

    cleaned, in_view = clean(marked)
    assert in_view[96, 128] and not in_view[0, 0]
    assert much_darker_than_plain(cleaned) < 0.25 * much_darker_than_plain(marked)


def test_a_picture_without_corners_is_all_in_view(drawn):
    _, in_view = clean(drawn.image)
    assert in_view.all()

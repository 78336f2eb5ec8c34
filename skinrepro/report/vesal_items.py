"""The report's items on Vesal et al., under the paper's own numbers."""

from skinrepro.report import sources, vesal_charts, vesal_pictures, vesal_tables
from skinrepro.report.items import Item

ITEMS = {
    "vesal-fig-1": Item(
        "picture",
        "Vesal Fig. 1: the detector",
        vesal_pictures.architecture,
        "Shapes from the model with the paper's settings.",
        drawn_by="02_detector",
        measured_on=lambda results: sources.NO_DATA,
    ),
    "vesal-fig-2": Item(
        "picture",
        "Vesal Fig. 2: detections",
        vesal_pictures.detections,
        "True box green, detected box red; the detector as published.",
        drawn_by="02_detector",
    ),
    "vesal-fig-3": Item(
        "picture",
        "Vesal Fig. 3: small to large lesions",
        vesal_pictures.two_stage_masks,
        "Box blue, truth green, two-stage red, SkinNet alone yellow, with each one's JI.",
        drawn_by="04_two_stage",
    ),
    "vesal-table-1": Item(
        "table",
        "Vesal Table 1: images",
        vesal_tables.images_per_split,
        "PH2 may not be redistributed. Set the parameter `ph2` of notebook 01 to your copy.",
        reads=("data",),
        measured_on=sources.all_given_sets,
    ),
    "vesal-table-2": Item(
        "table",
        "Vesal Table 2: segmentation",
        vesal_tables.segmentation,
        "With several folds, ± is their standard deviation. Where there is no box, the whole image is segmented.",
        families=("vesal",),
        measured_on=sources.with_test_sets("segmentation"),
    ),
    "vesal-table-2-elsewhere": Item(
        "table",
        "Vesal Table 2, continued: other test sets",
        vesal_tables.segmentation_elsewhere,
        "No network was trained on these images. We have no source for the paper's own scores on PH2.",
        families=("vesal",),
        measured_on=sources.with_test_sets("segmentation"),
    ),
    "schedules": Item(
        "table",
        "How each network was trained",
        vesal_tables.schedules,
        "Validation is the box IoU for a detector and the JI otherwise; crop networks are given the true box "
        "there. Minutes are wall time, whatever else the machine was doing.",
        reads=("training",),
        measured_on=sources.training_images,
    ),
    "learning-curves": Item(
        "chart",
        "Learning curves",
        vesal_charts.learning_curves,
        "The last epoch is the one kept.",
        reads=("training",),
        measured_on=sources.training_images,
    ),
    "vesal-detection": Item(
        "table",
        "Vesal, in the text: detection accuracy",
        vesal_tables.detection,
        "The paper does not define its accuracy, so two readings are given: the share of boxes that overlap the "
        "truth by 0.9, and how often the classifier is right about its proposals, of which those with an IoU of 0.5 "
        "are lesions. In the second, 0.9 would be the threshold of the proposals' NMS. detector-70 is trained on "
        "the paper's 70% of the training set, for as long as the table of trainings says. It is not shipped, so a run "
        "on the shipped weights copies its recorded rows.",
        reads=("detections",),
        measured_on=sources.with_test_sets("detections"),
    ),
    "vesal-detection-curve": Item(
        "chart",
        "Detection accuracy against the threshold",
        vesal_charts.detection_accuracy,
        "The star is the paper's test figure.",
        reads=("detections",),
    ),
    "vesal-depth": Item(
        "table",
        "Vesal, in the text: depth of the base network",
        vesal_tables.depth,
        "The paper's 87 layers end at stage 3. These detectors are not shipped, so a run on the shipped weights "
        "copies their recorded rows.",
        needs="depth",
        otherwise="Not run. Set the parameter `depths` of notebook 02 to 2,3,4 for a detector of each depth.",
    ),
    "box-quality": Item(
        "table",
        "Where a two-stage score comes from",
        vesal_tables.box_quality,
        "Mean JI of the crop-trained SkinNets, given ever worse boxes. Scoring inside the box forgives whatever "
        "the box missed.",
        reads=("box_study",),
    ),
    "box-quality-curve": Item(
        "chart",
        "JI against the quality of the box",
        vesal_charts.box_quality,
        "Filled points are the true box and shaken copies of it.",
        reads=("box_study",),
    ),
    "two-stage-gain": Item(
        "table",
        "What detection adds",
        vesal_tables.two_stage_gain,
        "Paired differences in JI with 95% intervals, by the lesion's share of the frame and by diagnosis.",
        families=("vesal",),
    ),
}

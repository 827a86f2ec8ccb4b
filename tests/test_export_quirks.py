"""A few rows of each system's export, with quirks that the sample files do not show."""
# ruff: noqa: E501

import pytest
from builders import marks_of, read

QUIRKS = {
    "Canvas: split names, posting row, own notes, semicolons, a real Final": (
        """
        LastName;FirstName;ID;SIS Login ID;Section;Notes (2);Final Score (11);Quiz (12);Quiz (13);Survey (14);Current Score (2026);Override Score
        ;;;;;;Manual Posting;;;;;
            Mögliche Punkte;;;;;;1.200,00;5,00;4,00;0,00;(schreibgeschützt);
        Lee;Ann;7;ann;7b;3;600,00;2,50;EX;0,00;50,00;80
        Student;Test;9;0123456789012345678901234567890123456789;7b;;1,00;1,00;1,00;;9,00;
        Roy;Bo;8;bo;7b;;N/A;;1,00;;25,00;
        """,
        [("Ann Lee", "Final Score", 0.5), ("Ann Lee", "Quiz", 0.5), ("Bo Roy", "Quiz (2)", 0.25)],
    ),
    "Canvas quiz: translated, two attempts, a line break, not drawn, skipped": (
        """
        Nombre;ID;sección;enviado;intento;"71: Suma
        esto";2,0;72: Resta;2,0;n correctas;n incorrectas;puntaje
        Ann;7;7b;2026-09-16 10:00:00 UTC;2;4;2,0;;;1;0;2,0
        Ann;7;7b;2026-09-15 10:00:00 UTC;1;5;1,0;;0,0;0;2;1,0
        """,
        [("Ann", "Resta", 0.0), ("Ann", "Suma esto", 0.5), ("Ann", "Suma esto", 1.0)],
    ),
    "Canvas outcomes: two on one assignment, one hidden": (
        """
        student name,student id,assessment title,submission date,submission score,learning outcome name,outcome score,assessment question,learning outcome points possible
        Ann,7,Essay,2026-09-15T10:00:00-05:00,9,Argue; cite,3,,4
        Ann,7,Essay,2026-09-15T10:00:00-05:00,9,Spell,1,,4
        Ann,7,Quiz,2026-09-16T10:00:00-05:00,9,Spell,,,
        """,
        [("Ann", "Essay (Argue; cite)", 0.75), ("Ann", "Essay (Spell)", 0.25)],
    ),
    "Moodle grader: German, percent copies, letters, feedback, totals": (
        """
        Vorname,Nachname,ID-Nummer,E-Mail-Adresse,Test: Brüche (Punkte),Test: Brüche (Prozentsatz),Test: Brüche (Note),Test: Brüche (Feedback),Teil 1: Heft (Prozentsatz),Übungen gesamt (Punkte),Kurs gesamt (Punkte),Zuletzt aus diesem Kurs geladen
        Ann,Lee,,a@school.example,6.00,75.00 %,B,7,50.00 %,6.00,6.00,1760000000
        Bo,Roy,,b@school.example,-,-,-,,20.00 %,-,-,1760000000
        """,
        [
            ("Ann Lee", "Brüche", 0.75),
            ("Ann Lee", "Teil 1: Heft", 0.5),
            ("Bo Roy", "Teil 1: Heft", 0.2),
        ],
    ),
    "Moodle quiz: Spanish, decimal commas, two attempts, two footers": (
        """
        Apellido(s),Nombre,Dirección de correo,Estado,Comenzado el,Finalizado,Tiempo requerido,"Calificación/10,00","P. 1 /0,80","P. 2 /0,00"
        Lee,Ann,a@school.example,Finalizado,3 de octubre de 2026  14:00,3 de octubre de 2026  14:10,10 minutos,"5,00","0,40",-
        Lee,Ann,a@school.example,Finalizado,4 de octubre de 2026  14:00,4 de octubre de 2026  14:10,10 minutos,"10,00","0,80",-
        Promedio del grupo,,,,,,,"7,50","0,60",-
        Promedio general,,,,,,,"7,50","0,60",-
        """,
        [("Ann Lee", "P. 1", 0.5), ("Ann Lee", "P. 1", 1.0)],
    ),
    "Google Classroom: Spanish, a blank date, the average last": (
        """
        Apellidos,Nombre,Dirección de correo electrónico,Notes,Total
        Fecha,,,8 sept 2026,
        Puntos,,,10,20
        Lee,Ann,a@school.example,5,5
        Promedio de la clase,,,5,5
        """,
        [("Ann Lee", "Notes", 0.5), ("Ann Lee", "Total", 0.25)],
    ),
    "Google Forms: no email, a repeated question, a resubmission": (
        """
        Timestamp,Total score,Name,Name [Score],Name [Feedback],Solve,Solve [Score],Solve [Feedback],Solve,Solve [Score],Solve [Feedback]
        2026/11/24 7:05:52 PM GMT+2,1.00 / 3,Ann,-- / 0,,3/4,1.00 / 1,,7,-- / 2,
        2026/11/25 7:05:52 PM GMT+2,1.00 / 3,ann,-- / 0,,1/4,0.00 / 1,,7,1.00 / 2,
        """,
        [("Ann", "Solve", 0.0), ("Ann", "Solve", 1.0), ("Ann", "Solve (2)", 0.5)],
    ),
    "Google Forms' linked sheet: answers that look like marks": (
        """
        Timestamp,Email Address,Score,Name,What is 1/2 + 1/4?
        11/24/2026 19:05:52,a@school.example,3 / 4,Ann,2/6
        """,
        [("Ann", "Score", 0.75)],
    ),
    "Microsoft Forms: translated, anonymous, a question called Name": (
        """
        ID,Startzeit,Fertigstellungszeit,E-Mail,Name,Gesamtpunktzahl,Name2,Points - Name,Feedback - Name,Add,Points - Add,Feedback - Add
        1,9/15/26 14:05:00,9/15/26 14:09:00,anonymous,,1,Ann,,,4,1,
        2,9/15/26 14:05:00,9/15/26 14:09:00,anonymous,,0,Bo,,,5,0,
        """,
        [("Ann", "Add", 1.0), ("Bo", "Add", 0.0)],
    ),
    "Blackboard: brackets, provisional marks, text and calculated columns": (
        """
        Last Name,First Name,Username,Quiz [A] [Total Pts: 10 Score] |1,Essay [Total Pts: 100 Score] |2,Note [Total Pts: 0 Text] |3,Sum [Total Pts: up to 110 Score] |4
        Lee,Ann,ann,12.00,Needs Grading(99.00),5,12.00
        """,
        [("Ann Lee", "Quiz [A]", 1.0)],
    ),
    "Brightspace: ids only, weights, symbols, subtotals": (
        """
        OrgDefinedId,Quiz Points Grade <Numeric MaxPoints:8 Weight:4.3 Category:Weekly work CategoryWeight:15>,Effort Grade Symbol <Selectbox MaxPoints:5>,Weekly work Subtotal Numerator,End-of-Line Indicator
        #007,2,A,2,#
        """,
        [("", "Quiz", 0.25)],
    ),
    "Brightspace quiz: a row per option": (
        """
        Org Defined ID,Username,FirstName,LastName,Attempt #,Q #,Q Title,Q Text,Answer,Score,Out Of
        7,ann,Ann,Lee,1,1,,Add these,3,1,2
        7,ann,Ann,Lee,1,1,,Add these,4,1,2
        """,
        [("Ann Lee", "Add these", 0.5)],
    ),
    "Gradescope: one name column, repeated and missing titles, worth nothing": (
        """
        Name,SID,Email,Total Score,Max Points,Status,1.1: A (2.0 pts),2.1: A (2.0 pts),3 (4.0 pts),4: Pledge (0.0 pts)
        Ann Lee,,a@school.example,4.0,8.0,Graded,1.0,2.0,1.0,0.0
        """,
        [("Ann Lee", "3", 0.25), ("Ann Lee", "A", 0.5), ("Ann Lee", "A (2)", 1.0)],
    ),
    "Schoology: exempt, other words, summary rows": (
        """
        Unique User ID,First Name,Last Name,Assignment Title,Assignment Due Date,Max Points,Grade,Grading Category
        7,Ann,Lee,Quiz LT 1,,4,3,Quizzes
        7,Ann,Lee,LT 1,,4,3,Targets
        7,Ann,Lee,Essay,,4,Exempt,Essays
        7,Ann,Lee,Poster,,4,Collected,Posters
        """,
        [("Ann Lee", "Quiz LT 1", 0.75)],
    ),
    "ZipGrade's phone app: two keys": (
        """
        QuizName,ZipGradeID,ExternalID,FirstName,LastName,EarnedPts,PossiblePts,KeyVersion,Stu1,Key1,EarnedPt1,PossPt1
        Check,7,,Ann,Lee,2,2,A,,B,2,2
        Check,8,,Bo,Roy,1,2,B,C,C,1,2
        """,
        [("Ann Lee", "Q1 (A)", 1.0), ("Bo Roy", "Q1 (B)", 0.5)],
    ),
    "Microsoft Teams: nobody has full marks, and one piece has no points": (
        """
        First Name,Last Name,Email Address,Volcanoes,Points,Feedback,Survey,Points,Feedback,Rivers,Points,Feedback
        Ann,Lee,a@school.example,3,4,7,,,,,10,
        Bo,Roy,b@school.example,1,4,,,0,,5,10,Good
        """,
        [("Ann Lee", "Volcanoes", 0.75), ("Bo Roy", "Rivers", 0.5), ("Bo Roy", "Volcanoes", 0.25)],
    ),
    "Canvas New Quizzes: a question that was not drawn": (
        """
        Name,ID,SISID,Submitted,Attempt,ItemID,ItemType,Add,EarnedPoints,Status,ItemID,ItemType,Halve,EarnedPoints,Status,NumberOfCorrect,PointsPossible,OverallScore
        Ann,7,,2026-09-10 14:00:00 UTC,1,51,choice,4,1.0,Graded,52,choice,,0.0,Not Attempted,1,1.0,1.0
        Bo,8,,2026-09-10 14:00:00 UTC,1,51,choice,,0.0,Not Attempted,52,choice,3,0.0,Graded,0,1.0,0.0
        """,
        [("Ann", "Add", 1.0), ("Bo", "Halve", 0.0)],
    ),
    "Edpuzzle: unopened work, and the teacher's own row": (
        """
        Role,Last name,First name,Username,Grade (out of 100),Correct answers (out of 4),Video watched (%),Time turned in
        Student,Lee,Ann,ann,75,3,100,2026-02-17 14:05:10
        Student,Roy,Bo,bo,,0,0,
        Teacher,Poe,Cy,cy,100,4,100,2026-02-16 09:00:00
        """,
        [("Ann Lee", "Grade", 0.75)],
    ),
    "Edpuzzle: a gradebook in percent": (
        """
        Last name,First name,Username,Edpuzzle: Tides
        Lee,Ann,ann,8
        """,
        [("Ann Lee", "Tides", 0.08)],
    ),
    "PowerSchool: the maximum is on a line above": (
        """
        Class:,Maths 9,
        Assignment Name:,Surds,
        Points Possible:,20.0,
        Score Type:,POINTS,
        Student Num,Student Name,Score
        30810,Ann Lee,17
        """,
        [("Ann Lee", "Surds", 0.85)],
    ),
    "PowerSchool: scores in percent": (
        """
        Assignment Name:,Surds,
        Points Possible:,20.0,
        Score Type:,PERCENT,
        Student Num,Student Name,Score
        30810,Ann Lee,17
        """,
        [("Ann Lee", "Surds", 0.17)],
    ),
    "Quizizz: the score is a game's points": (
        """
        Rank,First Name,Last Name,Attempt #,Score,Correct,Incorrect,Unattempted
        1,Ann,Lee,1,1740,2,1,1
        """,
        [("Ann Lee", "Score", 0.5)],
    ),
    "Khan Academy: videos are not scored, and dates have no year": (
        """
        Assignment Name,Student Name,Score Best Ever,Points Possible,Number Of Attempts,Due Date,Assignment Type
        Slope,Ann Lee,3,4,2,"Mar 16th, 11:59PM",Exercise
        Intro,Ann Lee,1,1,1,"Mar 16th, 11:59PM",Video
        """,
        [("Ann Lee", "Slope", 0.75)],
    ),
    "OneRoster: exempt work has a score of 0": (
        """
        sourcedId,status,lineItemSourcedId,studentSourcedId,scoreStatus,score,scoreDate
        r1,active,li1,u1,fully graded,1,2026-03-16
        r2,active,li2,u1,exempt,0,2026-03-16
        """,
        [("", "li1", 1.0)],
    ),
    "WeBWorK: a problem's status is a share": (
        """
        SET NAME,,,,,,Limits,,Limits
        PROB NUMBER,,,,,,1,1,
        PROB VALUE,,,,,,2,,2
        STUDENT ID,login ID,LAST NAME,FIRST NAME,SECTION,RECITATION,STATUS,#corr,total
        9100,ann,Lee,Ann,01,,0.5,3,1
        """,
        [("Ann Lee", "Limits 1", 0.5)],
    ),
    "WeBWorK: totals are marks": (
        """
        SET NAME,,,,,,Limits,,summary
        PROB NUMBER,,,,,,,,
        PROB VALUE,,,,,,4,,4
        STUDENT ID,login ID,LAST NAME,FIRST NAME,SECTION,RECITATION,total,index,total
        9100,ann,Lee,Ann,01,,1,0.7,1
        """,
        [("Ann Lee", "Limits", 0.25)],
    ),
    "Moodle responses: typed answers are not marks": (
        """
        Surname,First name,Email address,Grade/4.00,Response 1,Response 2
        Lee,Ann,a@school.example,3.00,1,0.5
        """,
        [("Ann Lee", "Grade", 0.75)],
    ),
    "Moodle grader: work that starts with Total, and attendance": (
        """
        First name,Last name,Email address,Total internal reflection (Percentage),Attendance: Lectures (Percentage),Optics total (Percentage),Course total (Percentage)
        Ann,Lee,a@school.example,75.00 %,90.00 %,75.00 %,80.00 %
        """,
        [("Ann Lee", "Total internal reflection", 0.75)],
    ),
    "Moodle grader: Spanish totals": (
        """
        Nombre,Apellido(s),Dirección de correo,Tarea: Luz (Porcentaje),Total Óptica (Porcentaje),Total del curso (Porcentaje)
        Ann,Lee,a@school.example,75.00 %,75.00 %,75.00 %
        """,
        [("Ann Lee", "Luz", 0.75)],
    ),
    "Moodle quiz: saved through R, with NA for every blank": (
        """
        Surname,First name,Email address,Grade/2.00,Q. 1 /2.00
        Lee,Ann,NA,2.00,2.00
        Li,Na,NA,1.00,1.00
        Overall average,NA,NA,1.50,1.50
        """,
        [("Ann Lee", "Q. 1", 1.0), ("Na Li", "Q. 1", 0.5)],
    ),
    "Canvas: attendance is not work": (
        """
        Student,ID,SIS Login ID,Roll Call Attendance (1),Quiz (2)
        Points Possible,,,100,4
        Ann,7,ann,90,3
        """,
        [("Ann", "Quiz", 0.75)],
    ),
    "Gradescope: one question, with its rubric": (
        """
        Assignment Submission ID,Question Submission ID,Name,SID,Email,Score,Labelled axes
        1,2,Ann,,a@school.example,0.5,true
        Point Values,,,,1.0,1.0,0.0
        """,
        [("Ann", "Score", 0.5)],
    ),
    "Kahoot: entities and a poll": (
        """
        Question Number,Question,Player,Correct / Incorrect,Correct,Score (points)
        1,Is 2 &lt; 3?,Ann,Correct,2,875
        2 Poll,Enjoy it?,Ann,Incorrect,0,0
        """,
        [("Ann", "Is 2 < 3?", 1.0)],
    ),
}


@pytest.mark.parametrize(("text", "expected"), QUIRKS.values(), ids=QUIRKS)
def test_quirks(text, expected):
    assert marks_of(read(text).answers) == expected
